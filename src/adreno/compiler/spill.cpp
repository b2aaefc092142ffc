// Within a block, the value whose next use is furthest gives up its register (Belady). A value that
// crosses blocks is either in a register at every boundary or in memory at every one, so no edge
// needs fixing up. A first sweep finds those of the second kind, and a second rewrites the code.

#include "adreno/compiler/liveness.h"
#include "adreno/compiler/passes.h"
#include "util/bits.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

constexpr uint32_t never = UINT32_MAX;
/// The next use of a value that only later blocks read is near this.
constexpr uint32_t later_block = never - 1;
/// What the immediate offset of ldp and stp can reach.
constexpr uint32_t page_bytes = 4096;

class Spiller {
public:
   Spiller(Function& function, int limit) : f_(function), limit_(limit) {}

   void run();

private:
   struct Facts {
      uint32_t weight = 0; ///< Uses, those in loops counting for more.
      bool crosses = false;
      bool in_memory = false; ///< At the boundaries of blocks.
      bool pinned = false;
      bool stored = false;
      std::optional<uint32_t> slot;
      uint32_t next_use = never;
      Value holder; ///< What holds it in a register now: itself, a reload, or none.
   };

   void study(const Liveness& liveness);
   void demote_phis();
   void sweep(BlockId block, const Liveness& liveness);
   void find_next_uses(BlockId block, const Liveness& liveness);
   void visit(InstrId id, uint32_t place);
   void define(Value value);
   Value fetch(Value value);
   void make_room(int wanted, std::optional<uint32_t> place);
   void release(Value value);
   void store(Value value);
   uint32_t new_slot();
   void access(Opcode opcode, Value value, uint32_t slot);
   int units(Value value) const { return units_of(f_[value].file); }

   Function& f_;
   int limit_;
   bool rewriting_ = false;
   IdVector<Value, Facts> facts_;
   Value zero_;

   BlockId block_;
   std::vector<InstrId> code_;
   std::vector<Value> active_;
   int pressure_ = 0;
   /// For each operand of the block, last first: where its value is read next.
   std::vector<uint32_t> following_;
};

void Spiller::study(const Liveness& liveness)
{
   facts_.resize(f_.values.size());
   for (const BlockId block : f_.blocks.keys()) {
      const uint32_t weight = 1U << 3 * std::min(f_[block].loop_depth, 4U);
      for (const InstrId id : f_[block].instrs) {
         for (const Value value : f_.uses(f_[id])) {
            if (value)
               facts_[value].weight += f_.is_rematerializable(value) ? 0 : weight;
         }
      }
      for (const Value value : liveness.live_in(block))
         facts_[value].crosses = true;
      for (const Phi& phi : f_[block].phis) {
         facts_[phi.def].crosses = true;
         facts_[phi.def].weight += 2 * weight;
      }
   }
   for (const Run& array : f_.arrays) {
      for (const Value element : array)
         facts_[element].pinned = true;
   }
}

uint32_t Spiller::new_slot()
{
   f_.private_bytes = align_up(f_.private_bytes, 4) + 4;
   return f_.private_bytes - 4;
}

/// Appends an ldp that defines `value`, or an stp that reads it.
void Spiller::access(Opcode opcode, Value value, uint32_t slot)
{
   Value base = zero_;
   if (slot >= page_bytes) {
      Draft page = move_draft(base = f_.add_value(File::Full), false);
      page.code.src[0] = Operand::immediate(static_cast<int32_t>(slot - slot % page_bytes));
      code_.push_back(f_.add(page, block_));
   }
   Draft draft(opcode);
   draft.code.type = f_.is_half(value) ? isa::Type::U16 : isa::Type::U32;
   draft.code.count = 1;
   draft.code.offset = static_cast<int32_t>(slot % page_bytes);
   draft.runs[0] = {base};
   (opcode == Opcode::ldp ? draft.defs : draft.runs[1]) = {value};
   (opcode == Opcode::ldp ? draft.reads : draft.writes) = Memory::Private;
   code_.push_back(f_.add(draft, block_));
}

/// A phi in memory becomes a store in each predecessor and a load. Its slot is not the one that the
/// loaded value is spilled to, which another phi on the same edge may still need.
void Spiller::demote_phis()
{
   for (const BlockId block : f_.blocks.keys()) {
      std::vector<InstrId> loads;
      const auto demote = [&](const Phi& phi) {
         if (!facts_[phi.def].in_memory)
            return false;
         const uint32_t slot = new_slot();
         for (uint32_t edge = 0; edge < phi.sources.size(); ++edge) {
            if (!phi.sources[edge])
               continue;
            block_ = f_[block].predecessors[edge];
            access(Opcode::stp, phi.sources[edge], slot);
            f_[block_].instrs.insert(f_[block_].instrs.end(), code_.begin(), code_.end());
            code_.clear();
         }
         block_ = block;
         access(Opcode::ldp, phi.def, slot);
         loads.insert(loads.end(), code_.rbegin(), code_.rend());
         code_.clear();
         return true;
      };
      std::erase_if(f_[block].phis, demote);
      f_[block].instrs.insert(f_[block].instrs.begin(), loads.rbegin(), loads.rend());
   }
}

void Spiller::find_next_uses(BlockId block, const Liveness& liveness)
{
   const std::vector<InstrId>& instrs = f_[block].instrs;
   for (const Value value : liveness.live_out(block)) {
      const Facts& facts = facts_[value];
      facts_[value].next_use =
         facts.in_memory ? never : later_block - std::min(facts.weight, 1U << 24);
   }
   for_each_exit_use(f_, block, [&](Value value) { facts_[value].next_use = instrs.size(); });
   for (uint32_t place = instrs.size(); place--;) {
      const std::span<const Value> uses = f_.uses(f_[instrs[place]]);
      for (size_t i = uses.size(); i--;) {
         if (uses[i])
            following_.push_back(std::exchange(facts_[uses[i]].next_use, place));
      }
   }
}

void Spiller::store(Value value)
{
   Facts& facts = facts_[value];
   if (!rewriting_ || std::exchange(facts.stored, true) || f_.is_rematerializable(value))
      return;
   facts.slot = new_slot();
   access(Opcode::stp, facts.holder, *facts.slot);
}

void Spiller::release(Value value)
{
   if (!std::exchange(facts_[value].holder, {}))
      return;
   pressure_ -= units(value);
   *std::ranges::find(active_, value) = active_.back();
   active_.pop_back();
}

/// Evicts values that the instruction at `place` does not read, for as long as there are any.
void Spiller::make_room(int wanted, std::optional<uint32_t> place)
{
   while (pressure_ + wanted > limit_) {
      Value victim;
      for (const Value value : active_) {
         const Facts& facts = facts_[value];
         const bool resident = rewriting_ && facts.crosses && !facts.in_memory;
         if (!facts.pinned && !resident && units(value) && facts.next_use != place &&
             (!victim || facts.next_use > facts_[victim].next_use))
            victim = value;
      }
      if (!victim)
         return;
      facts_[victim].in_memory |= facts_[victim].crosses;
      store(victim);
      release(victim);
   }
}

Value Spiller::fetch(Value value)
{
   if (facts_[value].holder)
      return facts_[value].holder;
   const Value reloaded = rewriting_ ? f_.add_value(f_[value].file) : value;
   if (rewriting_ && f_.is_rematerializable(value))
      code_.push_back(f_.clone(f_[value].def, reloaded, block_));
   else if (rewriting_)
      access(Opcode::ldp, reloaded, *facts_[value].slot);
   active_.push_back(value);
   pressure_ += units(value);
   return facts_[value].holder = reloaded;
}

void Spiller::define(Value value)
{
   facts_[value].holder = value;
   active_.push_back(value);
   pressure_ += units(value);
   if (facts_[value].in_memory)
      store(value);
   if (facts_[value].next_use == never)
      release(value);
}

void Spiller::visit(InstrId id, uint32_t place)
{
   const Run uses(f_.uses(f_[id]));
   const Run defs(f_.defs(f_[id]));
   // Coalescing may have to copy each value of a run.
   int wanted = 0;
   for (const Value value : uses)
      wanted += value ? units(value) * (!facts_[value].holder + (uses.size() > 3)) : 0;
   for (const Value value : defs)
      wanted += value ? units(value) : 0;
   make_room(wanted, place);

   for (uint32_t i = 0; i < uses.size(); ++i) {
      if (!uses[i])
         continue;
      const Value holder = fetch(uses[i]);
      f_.uses(f_[id])[i] = holder;
      facts_[uses[i]].next_use = following_.back();
      following_.pop_back();
      if (facts_[uses[i]].next_use == never)
         release(uses[i]);
   }
   code_.push_back(id);
   for (const Value value : defs) {
      if (value)
         define(value);
   }
}

void Spiller::sweep(BlockId block, const Liveness& liveness)
{
   block_ = block;
   find_next_uses(block, liveness);
   for (const Value value : liveness.live_in(block)) {
      if (!facts_[value].in_memory)
         define(value);
   }
   std::span<const InstrId> instrs = f_[block].instrs;
   uint32_t place = 0;
   if (block == f_.first_block() && rewriting_)
      visit(instrs[place++], 0); // An input cannot be stored before there is an address.
   for_each_entry_def(f_, block, [&](Value value) { define(value); });
   make_room(0, std::nullopt);
   for (; place < instrs.size(); ++place)
      visit(instrs[place], place);
   for_each_exit_use(f_, block, [&](Value& value) { value = fetch(value); });

   for (const Value value : liveness.live_out(block))
      facts_[value].next_use = never;
   while (!active_.empty())
      release(active_.back());
   f_[block].instrs = std::exchange(code_, {});
}

void Spiller::run()
{
   const Liveness before(f_);
   study(before);
   for (const BlockId block : f_.blocks.keys())
      sweep(block, before);

   Draft zero = move_draft(zero_ = f_.add_value(File::Full), false);
   zero.code.src[0] = Operand::immediate(0);
   demote_phis();
   std::vector<InstrId>& entry = f_[f_.first_block()].instrs;
   entry.insert(entry.begin(), f_.add(zero, f_.first_block()));
   facts_.resize(f_.values.size());
   facts_[zero_].pinned = true;

   rewriting_ = true;
   const Liveness after(f_);
   for (const BlockId block : f_.blocks.keys())
      sweep(block, after);
   remove_dead_code(f_);
}

} // namespace

void spill(Function& function, int limit)
{
   Spiller(function, limit).run();
}

} // namespace halfpipe::adreno
