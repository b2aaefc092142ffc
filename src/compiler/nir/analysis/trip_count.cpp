#include "compiler/nir/analysis/trip_count.h"

#include "compiler/nir/control_flow.h"
#include "compiler/nir/evaluate.h"
#include "util/bits.h"

#include <algorithm>

namespace halfpipe::nir {

TripCounter::TripCounter(const Shader& shader, const Nesting& nesting)
   : shader_(shader), nesting_(nesting), dominance_(shader, nesting.order()),
     sliced_for_(shader.num_values()), values_(shader.num_values())
{
}

std::optional<TripCount> TripCounter::count(ConstructId loop, uint32_t limit)
{
   loop_ = loop;
   find_guards(loop);
   find_slice(loop);

   std::vector<Known> next(counters_.size());
   for (uint32_t repeats = 0; repeats <= limit; ++repeats) {
      for (size_t i = 0; i < counters_.size(); ++i)
         next[i] = known(shader_[counters_[i]].source(repeats > 0));
      if (repeats > 0 && std::ranges::none_of(next, &Known::has_value))
         break;
      for (size_t i = 0; i < counters_.size(); ++i)
         values_[counters_[i]] = next[i];
      for (const Value value : slice_)
         values_[value] = compute(shader_[value]);
      for (const TripCount& guard : guards_) {
         if (known(shader_[guard.branch].condition) == guard.condition)
            return TripCount{repeats, guard.branch, guard.condition};
      }
   }
   return std::nullopt;
}

void TripCounter::find_guards(ConstructId loop)
{
   guards_.clear();
   const BlockId header = shader_[loop].first;
   for (BlockId block = shader_[header].predecessors[1]; block != header;) {
      const BlockId above = dominance_.immediate_dominator(block);
      if (const Construct* branch = entered_if(shader_, above);
          branch && block != branch->after &&
          (block == branch->first || block == branch->else_first))
         guards_.push_back({0, shader_[above].exit.construct, block != branch->first});
      block = above;
   }
   std::ranges::reverse(guards_);
}

void TripCounter::find_slice(ConstructId loop)
{
   const BlockId header = shader_[loop].first;
   counters_.clear();
   SmallVector<Value, 16> pending;
   for (const TripCount& guard : guards_)
      pending.push_back(shader_[guard.branch].condition);
   while (!pending.empty()) {
      const Value value = pending.back();
      pending.pop_back();
      const Instr& instr = shader_[value];
      if (!instr.block || !nesting_.contains(loop, instr.block) || sliced_for_[value] == loop)
         continue;
      const bool is_counter = instr.op == Op::phi && instr.block == header;
      if (!is_counter && !instr.is_alu())
         continue;
      sliced_for_[value] = loop;
      pending.append(instr.sources());
      if (is_counter)
         counters_.push_back(value);
   }

   slice_.clear();
   for (const BlockId block : nesting_.blocks(loop)) {
      for (const Value value : shader_[block].instrs) {
         if (sliced_for_[value] == loop)
            slice_.push_back(value);
      }
   }
}

TripCounter::Known TripCounter::known(Value value) const
{
   return sliced_for_[value] == loop_ ? values_[value] : shader_.as_constant(value);
}

TripCounter::Known TripCounter::compute(const Instr& alu) const
{
   if (alu.op == Op::bcsel) {
      const Known condition = known(alu.source(0));
      return condition ? known(alu.source(*condition ? 1 : 2)) : std::nullopt;
   }
   uint64_t sources[OpInfo::max_alu_sources] = {};
   bool all_known = true;
   for (unsigned i = 0; i < alu.num_sources; ++i) {
      const Known source = known(alu.source(i));
      if ((alu.op == Op::iand && source == 0) ||
          (alu.op == Op::ior && source == bit_mask(alu.bit_size)))
         return source;
      all_known &= source.has_value();
      sources[i] = source.value_or(0);
   }
   if (!all_known)
      return std::nullopt;
   return evaluate(alu.op, shader_.operation_size(alu), sources, shader_.options.target.float_mode);
}

} // namespace halfpipe::nir
