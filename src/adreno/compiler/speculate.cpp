// A branch waits six slots for its condition, and often nothing in its block can fill them. This
// pass hoists arithmetic into those idle slots from the blocks that the branch dominates:
//
//    p0.x = cmps.f.lt a b                 p0.x = cmps.f.lt a b
//    (6 nops)                             x = mul.f a a
//    br !p0.x, done               ->      (5 nops)
//    x = mul.f a a                        br !p0.x, done
//    stg x                                stg x
//
// ALU instructions have no side effects, and only idle slots are filled. So the paths that do not
// need the result lose nothing. An arm that ends up empty also saves its jump.

#include "adreno/compiler/critical_paths.h"
#include "adreno/compiler/delays.h"
#include "adreno/compiler/liveness.h"
#include "adreno/compiler/passes.h"

#include <algorithm>
#include <bit>

namespace halfpipe::adreno {
namespace {

/// Only so many instructions at the top of a block are looked at.
constexpr size_t reach = 64;
/// Each hoisted instruction raises the pressure at the branch.
constexpr int most_hoisted = 12;
constexpr unsigned all_predicates = 0xf;

/// For each block, the last that lies on every path to it.
IdVector<BlockId, BlockId> immediate_dominators(const Function& function)
{
   IdVector<BlockId, BlockId> dominators(function.blocks.size());
   for (const BlockId block : function.blocks.keys()) {
      BlockId& own = dominators[block];
      // The latest comes first, so that a chain of exits is climbed only once.
      const auto& predecessors = function[block].predecessors;
      for (size_t i = predecessors.size(); i--;) {
         BlockId other = predecessors[i];
         if (other >= block)
            continue;
         while (own && other && own != other) {
            BlockId& later = own > other ? own : other;
            later = dominators[later];
         }
         own = other;
      }
   }
   return dominators;
}

class Speculator {
public:
   Speculator(Function& function, const Liveness& liveness, const Delays& delays)
      : f_(function), liveness_(liveness), own_paths_(function, delays),
        later_paths_(function, delays)
   {
   }

   void fill(BlockId block, std::span<const BlockId> dominated);

private:
   struct Candidate {
      BlockId from;
      InstrId instr;
      int height = 0;
   };

   unsigned predicate_bit(Value value) const;
   unsigned predicates_in(std::span<const InstrId> instrs, Value except = {}) const;
   bool may_move(BlockId from, size_t position) const;
   bool is_ready(const Candidate& candidate) const;
   bool hoist(const Candidate& candidate);
   void hoist_whole_arm(BlockId arm);

   Function& f_;
   const Liveness& liveness_;
   CriticalPaths own_paths_;
   CriticalPaths later_paths_;
   /// For each hoisted predicate, the predicate registers that are written in the blocks it left.
   /// It is now live across those writes, so it cannot have one of these registers.
   IdVector<Value, uint8_t> crossed_predicates_;

   BlockId block_;
   std::vector<Value> live_out_;
   unsigned busy_predicates_ = 0;
   int idle_ = 0;
};

unsigned Speculator::predicate_bit(Value value) const
{
   const bool is_predicate =
      value && f_[value].reg_class == RegClass::Fixed && f_[value].reg >= isa::reg::p0;
   return is_predicate ? 1U << (f_[value].reg - isa::reg::p0) : 0;
}

unsigned Speculator::predicates_in(std::span<const InstrId> instrs, Value except) const
{
   unsigned used = 0;
   for (const InstrId id : instrs) {
      for (const Value value : f_.defs(f_[id]))
         used |= value == except ? 0 : predicate_bit(value);
   }
   return used;
}

/// A value in a web or in a predicate may move only out of a direct successor. In a web, no other
/// value of the same register may be live where it would now be.
bool Speculator::may_move(BlockId from, size_t position) const
{
   const std::vector<InstrId>& instrs = f_[from].instrs;
   const Instr& instr = f_[instrs[position]];
   if (!is_alu(instr.info()) || instr.macro != Macro::None || instr.num_defs != 1 ||
       !instr.reads.empty() || f_.address(instr))
      return false;
   const ValueInfo& def = f_[f_.defs(instr)[0]];
   if (!def.web && def.reg_class != RegClass::Fixed)
      return true;
   if (!f_[block_].successors.contains(from))
      return false;
   if (def.reg_class == RegClass::Fixed)
      return def.reg >= isa::reg::p0;
   const auto shares = [&](Value other) {
      return other && f_[other].web == def.web && f_[other].offset == def.offset;
   };
   return std::ranges::none_of(live_out_, shares) &&
          std::none_of(instrs.begin(), instrs.begin() + static_cast<ptrdiff_t>(position),
                       [&](InstrId id) { return std::ranges::any_of(f_.defs(f_[id]), shares); });
}

bool Speculator::is_ready(const Candidate& candidate) const
{
   const Instr& instr = f_[candidate.instr];
   const auto is_available = [&](Value value) { return f_[value].block <= block_; };
   return std::ranges::all_of(f_.uses(instr), is_available) &&
          own_paths_.earliest(instr) < own_paths_.length();
}

bool Speculator::hoist(const Candidate& candidate)
{
   std::vector<InstrId>& source = f_[candidate.from].instrs;
   const auto at = std::ranges::find(source, candidate.instr);
   if (!may_move(candidate.from, at - source.begin()))
      return false;
   const Value def = f_.defs(f_[candidate.instr])[0];
   if (predicate_bit(def)) {
      const unsigned crossed = crossed_predicates_.at_or_grow(def) | predicates_in(source, def);
      const unsigned free = all_predicates & ~crossed & ~busy_predicates_;
      if (!free)
         return false;
      crossed_predicates_[def] = crossed;
      f_[def].reg = isa::reg::p0 + std::countr_zero(free);
      busy_predicates_ |= predicate_bit(def);
   }

   source.erase(at);
   std::vector<InstrId>& own = f_[block_].instrs;
   own.insert(own.end() - 1, candidate.instr);
   f_[def].block = block_;
   live_out_.push_back(def);
   own_paths_.add(candidate.instr);
   --idle_;
   return true;
}

/// An empty arm needs no jump, so emptying it is worth one slot more than is idle.
void Speculator::hoist_whole_arm(BlockId arm)
{
   const std::vector<InstrId>& instrs = f_[arm].instrs;
   if (std::ssize(instrs) > std::max(idle_, 0) + 1 || f_[arm].successors.size() != 1)
      return;
   for (size_t position = 0; position < instrs.size(); ++position) {
      if (!may_move(arm, position) || !is_ready({arm, instrs[position]}))
         return;
   }
   while (!instrs.empty() && hoist({arm, instrs[0]})) {
   }
}

void Speculator::fill(BlockId block, std::span<const BlockId> dominated)
{
   block_ = block;
   own_paths_.measure(block);
   idle_ = std::min(own_paths_.idle(), most_hoisted);
   live_out_.assign(liveness_.live_out(block).begin(), liveness_.live_out(block).end());
   busy_predicates_ = 0;
   for (const Value condition : f_.uses(f_[f_[block].instrs.back()]))
      busy_predicates_ |= predicate_bit(condition);

   for (const BlockId arm : f_[block].successors)
      hoist_whole_arm(arm);
   if (idle_ <= 0)
      return;

   // The longest chains go first. A use has a lower height than its definition, so it comes later.
   std::vector<Candidate> candidates;
   for (const BlockId from : dominated) {
      if (f_[from].loop_depth != f_[block].loop_depth)
         continue;
      later_paths_.measure(from);
      for (size_t position = 0; position < std::min(f_[from].instrs.size(), reach); ++position)
         candidates.push_back({from, f_[from].instrs[position], later_paths_.height(position)});
   }
   std::ranges::stable_sort(candidates, std::greater(), &Candidate::height);
   for (const Candidate& candidate : candidates) {
      if (idle_ > 0 && is_alu(f_[candidate.instr].info()) && is_ready(candidate))
         hoist(candidate);
   }
}

} // namespace

void speculate(Function& function, const Liveness& liveness, const Delays& delays)
{
   if (function.blocks.size() == 1)
      return;
   const IdVector<BlockId, BlockId> dominators = immediate_dominators(function);
   std::vector<Keyed<BlockId>> edges;
   for (const BlockId block : function.blocks.keys()) {
      if (dominators[block])
         edges.push_back({dominators[block].index, block});
   }
   const Buckets<BlockId> dominated(edges, function.blocks.size());

   // From the bottom, so that an instruction can rise through several branches.
   Speculator speculator(function, liveness, delays);
   for (BlockId block = function.last_block(); block; --block.index) {
      if (function[block].successors.size() == 2)
         speculator.fill(block, dominated[block.index]);
   }
}

} // namespace halfpipe::adreno
