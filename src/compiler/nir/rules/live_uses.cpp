#include "compiler/nir/rules/live_uses.h"

#include "compiler/nir/control_flow.h"

namespace halfpipe::nir::rules {

LiveUses::LiveUses(Shader& shader, std::span<const BlockId> blocks)
   : shader_(shader), counts_(shader.num_values() + size_t{64})
{
   const auto count_sources = [&](Value value) {
      for (const Value source : shader[value].sources())
         ++counts_[source];
   };
   // Phis come first, since only they use a value that comes after them.
   for (const BlockId block : blocks) {
      for (const Value phi : shader[block].phis)
         count_sources(phi);
      if (const Construct* branch = entered_if(shader, block))
         ++counts_[branch->condition];
   }
   for (size_t i = blocks.size(); i-- > 0;) {
      const std::vector<Value>& instrs = shader[blocks[i]].instrs;
      for (size_t j = instrs.size(); j-- > 0;) {
         if (!is_dead(instrs[j]))
            count_sources(instrs[j]);
      }
   }
}

void LiveUses::transfer(Value old, Value replacement)
{
   const auto count = static_cast<int32_t>((*this)[old]);
   adjust(replacement, count);
   adjust(old, -count);
   if (shader_[old].is_alu())
      return;
   for (const Value source : shader_[old].sources())
      adjust(shader_.resolve(source), -1);
}

void LiveUses::adjust(Value value, int32_t change)
{
   if (!change)
      return;
   for (;; change = change > 0 ? 1 : -1) {
      uint32_t& count = counts_.at_or_grow(value);
      const bool was_dead = !count;
      count += change;
      if ((was_dead || !count) && shader_[value].is_alu()) {
         for (const Value source : shader_[value].sources())
            pending_.push_back(shader_.resolve(source));
      }
      if (pending_.empty())
         return;
      value = pending_.back();
      pending_.pop_back();
   }
}

} // namespace halfpipe::nir::rules
