#include "adreno/compiler/launch.h"

#include "adreno/compiler/assembly.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

struct MaskedRegister {
   Register reg;
   uint8_t mask = 0;
};

MaskedRegister masked_register(const Function& function, const Vector& vector)
{
   MaskedRegister result{{static_cast<uint8_t>(base_register(function, vector))}};
   for (uint32_t i = 0; i < vector.size(); ++i) {
      if (vector[i]) {
         result.reg.half = function.is_half(vector[i]);
         result.mask |= i < registers_per_vec4 ? 1 << i : 0;
      }
   }
   return result;
}

/// Varyings with consecutive slots share a row of the output table if their registers happen to be
/// consecutive too.
void add_output(const Output& output, std::vector<Output>& outputs)
{
   if (!outputs.empty() && output.kind == Output::Kind::Varying && output.mask == 1) {
      Output& last = outputs.back();
      const int step = output.index - last.index;
      if (last.kind == output.kind && step > 0 && step < registers_per_vec4 &&
          output.reg.number == last.reg.number + step) {
         last.mask |= 1 << step;
         return;
      }
   }
   outputs.push_back(output);
}

/// Finds or adds the input that loads the same thing as `like`, and gives it every component that
/// `like` has.
ShaderInput& matching_input(Function& function, const ShaderInput& like)
{
   auto own = std::ranges::find_if(function.inputs, [&](const ShaderInput& input) {
      return input.kind == like.kind && input.preload == like.preload &&
             input.location == like.location;
   });
   if (own == function.inputs.end()) {
      own = function.inputs.insert(own, like);
      own->values = Vector(like.values.size());
   }
   for (uint32_t i = 0; i < like.values.size(); ++i) {
      if (like.values[i] && !own->values[i]) {
         own->values[i] = function.add_value(RegClass::Full);
         function[own->values[i]].block = function.first_block();
      }
   }
   return *own;
}

} // namespace

void describe_registers(const Function& function, Program& program)
{
   for (const ShaderInput& input : function.inputs) {
      const auto [reg, mask] = masked_register(function, input.values);
      switch (input.kind) {
      case ShaderInput::Kind::Preload: program.preloads.push_back({input.preload, reg}); break;
      case ShaderInput::Kind::Attribute:
         program.attributes.push_back({input.location, reg, mask});
         break;
      case ShaderInput::Kind::Prefetch:
         program.prefetches.push_back(input.prefetch);
         program.prefetches.back().reg = reg;
      }
   }
   for (const ShaderOutput& result : function.outputs) {
      const auto [reg, mask] = masked_register(function, result.values);
      add_output({result.output.kind, result.output.index, reg, mask}, program.outputs);
   }
   for (const Vector& array : function.arrays) {
      if (!array.empty())
         program.arrays.push_back(
            {masked_register(function, array).reg, static_cast<uint8_t>(array.size())});
   }
}

RegisterSet input_registers(const Function& function)
{
   RegisterSet registers;
   for_each_entry_def(function, function.first_block(), [&](Value value) {
      registers.add(function[value].reg, function[value].reg_class);
   });
   return registers;
}

void copy_inputs(const Function& allocated, Function& function)
{
   for (const ShaderInput& input : allocated.inputs)
      matching_input(function, input).fixed_base = base_register(allocated, input.values);
}

void support_prefetches(Function& function)
{
   const auto is_prefetch = [](const ShaderInput& input) {
      return input.kind == ShaderInput::Kind::Prefetch;
   };
   if (std::ranges::none_of(function.inputs, is_prefetch))
      return;
   ShaderInput& ij = matching_input(
      function, {.preload = Preload::Kind::PerspPixel, .values = Vector(2, Value(0))});
   ij.fixed_base = 0;

   for (const Block& block : function.blocks) {
      if (std::ranges::any_of(block.instrs,
                              [&](InstrId id) { return function[id].is_varying_fetch(); }))
         return;
   }
   Draft dummy(Opcode::bary_f);
   dummy.code.dst = Operand::reg(isa::reg::discard);
   dummy.code.src[0] = Operand::immediate(0);
   dummy.sources[1] = ij.values;
   dummy.reads = Memory::Varyings;
   std::vector<InstrId>& entry = function[function.first_block()].instrs;
   entry.insert(entry.begin(), function.add(dummy, function.first_block()));
}

} // namespace halfpipe::adreno
