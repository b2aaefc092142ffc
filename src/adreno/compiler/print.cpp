#include "adreno/compiler/passes.h"
#include "util/format.h"

namespace halfpipe::adreno {
namespace {

/// %7 is a full value and %7h a half. %7:w2+1 lies in web 2, at offset 1.
std::string spell(const Function& function, Value value)
{
   if (!value)
      return "_";
   const ValueInfo& info = function[value];
   std::string text =
      fmt::format("%{}{}", value.index, info.reg_class == RegClass::Half ? "h" : "");
   if (info.web)
      text += fmt::format(":w{}+{}", info.web.index, info.offset);
   return text;
}

std::string spell(const Function& function, std::span<const Value> vector)
{
   std::string text;
   for (const Value value : vector)
      text += (text.empty() ? "" : " ") + spell(function, value);
   return vector.size() == 1 ? text : "(" + text + ")";
}

std::string spell(const Operand& operand)
{
   switch (operand.kind) {
   case Operand::Kind::Register: return fmt::format("r[{}]", operand.value);
   case Operand::Kind::Const: return fmt::format("c[{}]", operand.value);
   case Operand::Kind::FloatTable: return fmt::format("table[{}]", operand.value);
   case Operand::Kind::RelativeRegister: return fmt::format("r[a0.x + {}]", operand.value);
   case Operand::Kind::RelativeConst: return fmt::format("c[a0.x + {}]", operand.value);
   default: return fmt::format("{:#x}", static_cast<uint32_t>(operand.value));
   }
}

} // namespace

std::string print(const Function& function, const Instr& instr)
{
   std::string text = instr.num_defs ? spell(function, function.defs(instr)) + " = " : "";
   text += instr.info().mnemonic;
   if (instr.macro != Macro::None)
      text += fmt::format(".macro{}", static_cast<int>(instr.macro));
   for (unsigned i = 0; i < Instr::max_sources; ++i) {
      const Operand& operand = instr.code.src[i];
      if (instr.source_length[i] || operand.kind != Operand::Kind::None) {
         text += fmt::format(" {}{}{}", operand.neg ? "-" : "", operand.abs ? "abs " : "",
                             instr.source_length[i] ? spell(function, function.source(instr, i))
                                                    : spell(operand));
      }
   }
   if (const Value address = function.address(instr))
      text += " through " + spell(function, address);
   return text;
}

std::string print(const Function& function)
{
   std::string text;
   for (const ShaderInput& input : function.inputs)
      text += fmt::format("input {}\n", spell(function, input.values));
   for (const BlockId id : function.blocks.keys()) {
      text += fmt::format("b{}:\n", id.index);
      for (const Phi& phi : function[id].phis)
         text +=
            fmt::format("   {} = phi {}\n", spell(function, phi.def), spell(function, phi.sources));
      for (const InstrId instr : function[id].instrs)
         text += fmt::format("   {}\n", print(function, function[instr]));
      for (const BlockId successor : function[id].successors)
         text += fmt::format("   -> b{}\n", successor.index);
   }
   for (const ShaderOutput& output : function.outputs)
      text += fmt::format("output {}\n", spell(function, output.values));
   return text;
}

} // namespace halfpipe::adreno
