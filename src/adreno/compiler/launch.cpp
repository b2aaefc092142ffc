#include "adreno/compiler/launch.h"

#include "adreno/compiler/code.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

struct Placed {
   Register reg;
   uint8_t mask = 0;
};

Placed placed(const Function& function, const Run& run)
{
   Placed result{{static_cast<uint8_t>(base_register(function, run))}};
   for (uint32_t i = 0; i < run.size(); ++i) {
      if (run[i]) {
         result.reg.half = function.is_half(run[i]);
         result.mask |= i < 4 ? 1 << i : 0;
      }
   }
   return result;
}

/// Varyings that have ended up in the order of their slots share a row of the table.
void add_output(const Output& output, std::vector<Output>& outputs)
{
   if (!outputs.empty() && output.kind == Output::Kind::Varying && output.mask == 1) {
      Output& last = outputs.back();
      const int step = output.index - last.index;
      if (last.kind == output.kind && step > 0 && step < 4 &&
          output.reg.number == last.reg.number + step) {
         last.mask |= 1 << step;
         return;
      }
   }
   outputs.push_back(output);
}

/// The function's input that is the same as `like`, with a value wherever that has one.
Input& matching_input(Function& function, const Input& like)
{
   auto own = std::ranges::find_if(function.inputs, [&](const Input& input) {
      return input.kind == like.kind && input.preload == like.preload &&
             input.location == like.location;
   });
   if (own == function.inputs.end()) {
      own = function.inputs.insert(own, like);
      own->values = Run(like.values.size());
   }
   for (uint32_t i = 0; i < like.values.size(); ++i) {
      if (like.values[i] && !own->values[i]) {
         own->values[i] = function.add_value(File::Full);
         function[own->values[i]].block = function.first_block();
      }
   }
   return *own;
}

} // namespace

void describe_registers(const Function& function, Program& program)
{
   for (const Input& input : function.inputs) {
      const auto [reg, mask] = placed(function, input.values);
      switch (input.kind) {
      case Input::Kind::Preload: program.preloads.push_back({input.preload, reg}); break;
      case Input::Kind::Attribute: program.attributes.push_back({input.location, reg, mask}); break;
      case Input::Kind::Prefetch:
         program.prefetches.push_back(input.prefetch);
         program.prefetches.back().reg = reg;
      }
   }
   for (const Result& result : function.results) {
      const auto [reg, mask] = placed(function, result.values);
      add_output({result.output.kind, result.output.index, reg, mask}, program.outputs);
   }
   for (const Run& array : function.arrays) {
      if (!array.empty())
         program.arrays.push_back(
            {placed(function, array).reg, static_cast<uint8_t>(array.size())});
   }
}

RegisterSet input_registers(const Function& function)
{
   RegisterSet registers;
   for_each_entry_def(function, function.first_block(), [&](Value value) {
      registers.add(function[value].reg, function[value].file);
   });
   return registers;
}

void copy_inputs(const Function& allocated, Function& function)
{
   for (const Input& input : allocated.inputs)
      matching_input(function, input).fixed_base = base_register(allocated, input.values);
}

void support_prefetches(Function& function)
{
   const auto is_prefetch = [](const Input& input) { return input.kind == Input::Kind::Prefetch; };
   if (std::ranges::none_of(function.inputs, is_prefetch))
      return;
   Input& ij =
      matching_input(function, {.preload = Preload::Kind::PerspPixel, .values = Run(2, Value(0))});
   ij.fixed_base = 0;

   for (const Block& block : function.blocks) {
      if (std::ranges::any_of(block.instrs,
                              [&](InstrId id) { return function[id].is_varying_fetch(); }))
         return;
   }
   Draft dummy(Opcode::bary_f);
   dummy.code.dst = Operand::reg(isa::reg::discard);
   dummy.code.src[0] = Operand::immediate(0);
   dummy.runs[1] = ij.values;
   dummy.reads = Memory::Varyings;
   std::vector<InstrId>& entry = function[function.first_block()].instrs;
   entry.insert(entry.begin(), function.add(dummy, function.first_block()));
}

} // namespace halfpipe::adreno
