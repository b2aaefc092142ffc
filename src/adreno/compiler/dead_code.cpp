// Dead code elimination. Selection relies on it: when it folds an instruction into a use, or
// repeats one at another width, it leaves the original behind in case something else needs it.

#include "adreno/compiler/passes.h"
#include "util/bit_set.h"

#include <algorithm>
#include <bit>

namespace halfpipe::adreno {
namespace {

BitSet needed_values(const Function& function)
{
   BitSet needed(function.values.size());
   std::vector<Value> pending;
   const auto need = [&](std::span<const Value> values) {
      for (const Value value : values) {
         if (value && needed.insert(value.index))
            pending.push_back(value);
      }
   };

   IdVector<Value, const Phi*> phis(function.blocks.size() > 1 ? function.values.size() : 0);
   for (const Block& block : function.blocks) {
      for (const Phi& phi : block.phis)
         phis[phi.def] = &phi;
      for (const InstrId id : block.instrs) {
         if (function[id].has_side_effect())
            need(function.uses(function[id]));
      }
   }
   for (const ShaderOutput& output : function.outputs)
      need(output.values);

   while (!pending.empty()) {
      const Value value = pending.back();
      pending.pop_back();
      if (function[value].def)
         need(function.uses(function[function[value].def]));
      else if (phis.has(value) && phis[value])
         need(phis[value]->sources);
   }
   return needed;
}

void drop_unused(std::span<Value> values, const BitSet& needed)
{
   for (Value& value : values) {
      if (value && !needed.contains(value.index))
         value = {};
   }
}

/// A sample can leave out any of its components. A load can leave out only its last ones.
void trim_results(Function& function, Instr& instr, const BitSet& needed)
{
   const std::span<Value> defs = function.defs(instr);
   if (instr.info().category == isa::cat::texture || instr.macro == Macro::Ballot) {
      drop_unused(defs, needed);
   } else if (instr.code.count > 1 && instr.writes.empty()) {
      while (!needed.contains(defs[instr.code.count - 1].index))
         defs[--instr.code.count] = {};
   }
}

/// Drops the unused components after the last used one. Unused components before it stay, to keep
/// other inputs out of their registers: the hardware may write those even if the mask omits them.
void trim_input(ShaderInput& input, const BitSet& needed)
{
   uint8_t mask = 0;
   for (uint32_t i = 0; i < input.values.size(); ++i)
      mask |= (input.values[i] && needed.contains(input.values[i].index)) << i;
   drop_unused(std::span(input.values).subspan(std::bit_width(mask)), needed);
   if (input.kind == ShaderInput::Kind::Prefetch)
      input.prefetch.mask = mask;
}

} // namespace

void remove_dead_code(Function& function)
{
   const BitSet needed = needed_values(function);
   const auto any_needed = [&](std::span<const Value> values) {
      return std::ranges::any_of(values, [&](Value v) { return v && needed.contains(v.index); });
   };

   for (Block& block : function.blocks) {
      std::erase_if(block.phis, [&](const Phi& phi) { return !needed.contains(phi.def.index); });
      std::erase_if(block.instrs, [&](InstrId id) {
         Instr& instr = function[id];
         if (!instr.has_side_effect() && !any_needed(function.defs(instr)))
            return true;
         if (instr.num_defs > 1)
            trim_results(function, instr, needed);
         return false;
      });
   }
   std::erase_if(function.inputs, [&](ShaderInput& input) {
      if (input.fixed_base != Web::anywhere)
         return false;
      if (input.kind != ShaderInput::Kind::Preload)
         trim_input(input, needed);
      return !any_needed(input.values);
   });
}

} // namespace halfpipe::adreno
