// Recomputation: lowers the pressure without memory, by computing a value again instead of keeping
// it. It undoes those merges of equal loads and expressions that the registers cannot afford.
//
//    p = shl i 4                  p = shl i 4
//    (a b c d) = ldg p            (a b c d) = ldg p
//    ... a b c d                  ... a b c d
//    (too many values)     ->     (too many values)
//                                 p' = shl i 4
//                                 (a' b' c' d') = ldg p'
//    ... a b c d                  ... a' b' c' d'
//
// Like the spiller, the pass walks each block and evicts the value whose next use is furthest away.
// It takes only values that live within the block, and whose whole expression can be repeated from
// constants, addresses and what the block starts with. Those are then kept for longer than the
// count of the pressure knows. That is harmless, since the allocator counts for itself.

#include "adreno/compiler/liveness.h"
#include "adreno/compiler/passes.h"
#include "util/bits.h"

#include <algorithm>
#include <limits>

namespace halfpipe::adreno {
namespace {

constexpr uint32_t never = UINT32_MAX;
constexpr uint32_t later_block = never - 1;
/// In instructions: the cost of what cannot be repeated, and of keeping a value that would be dead.
constexpr uint32_t unrepeatable = 1 << 20;
constexpr uint32_t cost_of_keeping = 4;
/// A block may grow by this many times its size.
constexpr size_t max_growth = 8;

/// Whether a copy later in the block gives the same results, as long as no write comes between.
bool is_repeatable(const Function& function, const Instr& instr)
{
   const bool reads_changing_data = !instr.reads.empty() && !instr.reads_stable_data;
   if (instr.macro != Macro::None || instr.has_side_effect() || reads_changing_data ||
       instr.sees_other_invocations() || instr.is_varying_fetch())
      return false;
   for (unsigned i = 0; i < Instr::max_sources; ++i) {
      if (!instr.source_length[i] && instr.code.src[i].kind == Operand::Kind::Register)
         return false;
   }
   const auto is_fixed = [&](Value v) { return v && function[v].reg_class == RegClass::Fixed; };
   return std::ranges::none_of(function.defs(instr), is_fixed) &&
          std::ranges::none_of(function.uses(instr), is_fixed);
}

/// For each position in the block, that of the next write to memory that its instruction reads.
std::vector<uint32_t> find_next_writes(const Function& function, BlockId block)
{
   const std::vector<InstrId>& instrs = function[block].instrs;
   std::vector<uint32_t> next_writes(instrs.size(), never);
   std::array<uint32_t, std::numeric_limits<std::underlying_type_t<Memory>>::digits> by_memory;
   by_memory.fill(never);
   for (uint32_t position = instrs.size(); position--;) {
      const Instr& instr = function[instrs[position]];
      for_each_bit(instr.reads.bits, [&](unsigned memory) {
         next_writes[position] = std::min(next_writes[position], by_memory[memory]);
      });
      for_each_bit(instr.writes.bits, [&](unsigned memory) { by_memory[memory] = position; });
   }
   return next_writes;
}

class Recomputer {
public:
   Recomputer(Function& function, int limit, uint32_t max_cost)
      : f_(function), liveness_(function), limit_(limit), max_cost_(max_cost),
        states_(function.values.size())
   {
   }

   void visit_block(BlockId block);

private:
   struct ValueState {
      uint32_t next_use = never; ///< A position in the present block.
      uint32_t cost = 0;         ///< Of repeating it, in the block that defines it.
      uint32_t deadline = never; ///< The last position at which that gives the same result.
      bool may_evict = false;
      Value in_register; ///< What stands for it now: itself, a copy, or none.
   };

   void weigh_values();
   void find_next_uses();
   void visit_instr(InstrId id, uint32_t position);
   void make_room(uint32_t position);
   Value repeat(Value value);
   void hold(Value value, Value in_register);
   void release(Value value);
   /// Whether a copy of the instruction uses the source as it is, though that may be dead by then.
   /// An address that is too costly to repeat is worth keeping for the several results of a load.
   bool keeps(const Instr& instr, Value source) const
   {
      return !f_[source].def || f_[source].block != block_ ||
             (instr.num_defs > 1 && states_[source].cost >= max_cost_ * instr.num_defs);
   }

   Function& f_;
   const Liveness liveness_;
   int limit_;
   uint32_t max_cost_;
   IdVector<Value, ValueState> states_;

   BlockId block_;
   std::vector<InstrId> code_;    ///< The block as rewritten so far.
   std::vector<Value> evictable_; ///< In registers, and repeatable at their next use.
   int pressure_ = 0;
   /// For each use in the block, last first: the position of the next use of the same value.
   std::vector<uint32_t> next_uses_;
   /// The values that were repeated only on the way to another, for the present instruction.
   std::vector<Value> temporaries_;
   /// New sources. Until the block ends, each instruction keeps its own for copies to follow.
   std::vector<std::pair<InstrId, ValueList>> rewrites_;
};

/// Expects `next_use` to mark the values that are live at the block's end, and no others.
void Recomputer::weigh_values()
{
   const std::vector<uint32_t> next_writes = find_next_writes(f_, block_);
   const auto outlives_block = [&](Value value) { return states_[value].next_use != never; };
   for (uint32_t position = 0; position < next_writes.size(); ++position) {
      const InstrId id = f_[block_].instrs[position];
      uint32_t cost = is_repeatable(f_, f_[id]) ? 1 : unrepeatable;
      uint32_t deadline = next_writes[position];
      for (const Value source : f_.uses(f_[id])) {
         if (!source || outlives_block(source))
            continue;
         const bool is_kept = keeps(f_[id], source);
         cost += is_kept ? cost_of_keeping : states_[source].cost;
         deadline = is_kept ? deadline : std::min(deadline, states_[source].deadline);
      }
      const auto results = std::ranges::count_if(f_.defs(f_[id]), [](Value v) { return !!v; });
      for (const Value value : f_.defs(f_[id])) {
         if (value) {
            states_[value].cost = std::min(cost, unrepeatable);
            states_[value].deadline = deadline;
            states_[value].may_evict = !outlives_block(value) && cost <= max_cost_ * results;
         }
      }
   }
}

void Recomputer::find_next_uses()
{
   const std::vector<InstrId>& instrs = f_[block_].instrs;
   for (uint32_t position = instrs.size(); position--;) {
      const std::span<const Value> uses = f_.uses(f_[instrs[position]]);
      for (size_t i = uses.size(); i--;) {
         if (uses[i])
            next_uses_.push_back(std::exchange(states_[uses[i]].next_use, position));
      }
   }
}

void Recomputer::hold(Value value, Value in_register)
{
   states_[value].in_register = in_register;
   pressure_ += units_of(f_[value].reg_class);
   if (states_[value].may_evict && states_[value].next_use <= states_[value].deadline)
      evictable_.push_back(value);
}

void Recomputer::release(Value value)
{
   if (!std::exchange(states_[value].in_register, {}))
      return;
   pressure_ -= units_of(f_[value].reg_class);
   std::erase(evictable_, value);
}

void Recomputer::make_room(uint32_t position)
{
   const auto next_use = [&](Value value) { return states_[value].next_use; };
   while (pressure_ > limit_ && !evictable_.empty() &&
          code_.size() < max_growth * f_[block_].instrs.size()) {
      const Value victim = std::ranges::max(evictable_, {}, next_use);
      if (next_use(victim) == position)
         return;
      release(victim);
   }
}

/// Returns what stands for the value, after repeating whatever that takes.
Value Recomputer::repeat(Value value)
{
   if (states_[value].in_register)
      return states_[value].in_register;

   const InstrId original = f_[value].def;
   ValueList sources(f_.uses(f_[original]));
   for (Value& source : sources) {
      if (source && (states_[source].in_register || !keeps(f_[original], source)))
         source = repeat(source);
   }
   ValueList results(f_.defs(f_[original]));
   for (Value& result : results) {
      if (!result)
         continue;
      const Value old = std::exchange(result, f_.add_value(f_[result].reg_class));
      if (states_[old].in_register)
         continue;
      hold(old, result);
      if (states_[old].next_use == never)
         temporaries_.push_back(old);
   }
   code_.push_back(f_.clone(original, results, block_));
   std::ranges::copy(sources, f_.uses(f_[code_.back()]).begin());
   return states_[value].in_register;
}

void Recomputer::visit_instr(InstrId id, uint32_t position)
{
   make_room(position);
   const ValueList uses(f_.uses(f_[id]));
   ValueList sources = uses;
   for (Value& source : sources)
      source = source ? repeat(source) : source;
   for (const Value value : std::exchange(temporaries_, {}))
      release(value);
   for (const Value value : uses) {
      if (!value)
         continue;
      states_[value].next_use = next_uses_.back();
      next_uses_.pop_back();
      if (states_[value].next_use == never)
         release(value);
      else if (states_[value].next_use > states_[value].deadline)
         std::erase(evictable_, value);
   }
   if (!std::ranges::equal(sources, uses))
      rewrites_.push_back({id, sources});
   code_.push_back(id);
   for (const Value value : f_.defs(f_[id])) {
      if (value && states_[value].next_use != never)
         hold(value, value);
   }
}

void Recomputer::visit_block(BlockId block)
{
   block_ = block;
   for (const Value value : liveness_.live_out(block))
      states_[value].next_use = later_block;
   weigh_values();
   find_next_uses();
   const auto enter = [&](Value value) {
      if (states_[value].next_use != never)
         hold(value, value);
   };
   std::ranges::for_each(liveness_.live_in(block), enter);
   for_each_entry_def(f_, block, enter);
   for (uint32_t position = 0; position < f_[block].instrs.size(); ++position)
      visit_instr(f_[block].instrs[position], position);

   for (const Value value : liveness_.live_out(block)) {
      release(value);
      states_[value].next_use = never;
   }
   assert(pressure_ == 0 && next_uses_.empty());
   for (const auto& [id, sources] : std::exchange(rewrites_, {}))
      std::ranges::copy(sources, f_.uses(f_[id]).begin());
   f_[block].instrs = std::exchange(code_, {});
}

} // namespace

void recompute(Function& function, int limit, uint32_t max_cost)
{
   Recomputer recomputer(function, limit, max_cost);
   for (const BlockId block : function.blocks.keys())
      recomputer.visit_block(block);
   remove_dead_code(function);
}

} // namespace halfpipe::adreno
