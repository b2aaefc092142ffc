#include "compiler/nir/conversions/conversions.h"

#include "compiler/nir/conversions/conversion.h"
#include "compiler/nir/rewrite.h"

namespace halfpipe::nir {
namespace {

bool has_conversions(const Shader& shader)
{
   return any_instr(shader, [](const Instr& instr) { return instr.op == Op::convert_alu_types; });
}

Value expand(Builder& b, const Instr& instr)
{
   b.flags = {};
   return Conversion(b.shader, instr).build(b, instr.source(0));
}

} // namespace

bool opt_simplify_convert_alu_types(Shader& shader)
{
   bool edited = false;
   const auto simplify = [&](Builder& b, Value, Instr& instr) -> Rewritten {
      if (instr.op != Op::convert_alu_types)
         return {};
      const Conversion conversion(shader, instr);
      if (conversion.is_plain())
         return expand(b, instr);
      edited |= conversion.rounding != instr.rounding() || conversion.saturate != instr.saturate();
      instr.set_rounding(conversion.rounding);
      instr.set_saturate(conversion.saturate);
      return {};
   };
   return has_conversions(shader) && (rewrite(shader, simplify) || edited);
}

bool lower_convert_alu_types(Shader& shader, ConversionFilter should_lower)
{
   return has_conversions(shader) && rewrite(shader, [&](Builder& b, Value, Instr& instr) {
             const bool lowers = instr.op == Op::convert_alu_types && should_lower(shader, instr);
             return lowers ? expand(b, instr) : Value{};
          });
}

bool lower_convert_alu_types(Shader& shader)
{
   return lower_convert_alu_types(shader, [](const Shader&, const Instr&) { return true; });
}

bool lower_constant_convert_alu_types(Shader& shader)
{
   return lower_convert_alu_types(shader, [](const Shader& shader, const Instr& conversion) {
      return shader[conversion.source(0)].is_constant();
   });
}

} // namespace halfpipe::nir
