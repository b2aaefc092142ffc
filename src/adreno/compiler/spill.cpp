// Spilling: keeps some values in private memory, for a shader that does not fit the register file.
//
// The pass walks each block and tracks which values are in registers. When an instruction needs
// more room than the limit leaves, it evicts the value whose next use is furthest away (Belady's
// rule). An evicted value is stored once, and reloaded into a new value before its next use.
// Constants are rematerialized instead. With room for two values:
//
//    a = ...                  a = ...
//    b = ...                  b = ...
//                             stp a
//    c = ...          ->      c = ...
//    d = add b c              d = add b c
//                             a' = ldp
//    e = add a d              e = add a' d
//
// A value that only later blocks use counts as furthest away. Of several such, the one with the
// fewest uses goes first.
//
// The invariant between blocks is that a value is either in a register at every boundary that it
// crosses, or in memory at every one. So no edge needs code to reconcile its two ends, and no new
// phi is needed. That takes two sweeps. The first changes nothing, and only finds the values that
// cross blocks and get evicted somewhere. The second stores those where they are defined, and
// rewrites the code.

#include "adreno/compiler/liveness.h"
#include "adreno/compiler/passes.h"
#include "adreno/compiler/spill_slots.h"
#include "util/bits.h"

#include <algorithm>
#include <cassert>

namespace halfpipe::adreno {
namespace {

constexpr uint32_t never = UINT32_MAX;
/// The next use of a value that only later blocks use is this, less its weight.
constexpr uint32_t later_block = never - 1;
constexpr uint32_t max_weight = 1U << 24;
/// Each enclosing loop multiplies the weight of a use by 2 to this power, up to a depth.
constexpr uint32_t log2_loop_weight = 3;
constexpr uint32_t max_weighted_depth = 4;
/// A spilled phi costs a store and a load.
constexpr uint32_t phi_weight = 2;

constexpr uint32_t slot_bytes = 4;
/// What the immediate offset of ldp and stp can reach.
constexpr uint32_t page_bytes = 4096;

/// In register units. Half registers overlay only a part of the file, so they have their own limit.
struct Pressure {
   int all = 0;
   int halves = 0;

   void add(RegClass reg_class, int count)
   {
      all += count * units_of(reg_class);
      halves += reg_class == RegClass::Half ? count : 0;
   }
};

class Spiller {
public:
   Spiller(Function& function, int limit, int half_limit)
      : f_(function), limit_(limit), half_limit_(half_limit)
   {
   }

   void run();

private:
   struct ValueState {
      uint32_t weight = 0; ///< The number of uses. Those in loops count for more.
      bool crosses_blocks = false;
      bool in_memory = false; ///< At the boundaries of blocks.
      bool pinned = false;    ///< It is never evicted.
      bool stored = false;
      std::optional<uint32_t> slot; ///< Its address in private memory.
      uint32_t next_use = never;    ///< A position in the present block.
      Value in_register;            ///< What stands for it now: itself, a reload, or none.
   };

   void classify_values(const Liveness& liveness);
   void share_slots(const Liveness& liveness);
   void spill_phis();
   void visit_block(BlockId block, const Liveness& liveness);
   void find_next_uses(BlockId block, const Liveness& liveness);
   void visit_instr(InstrId id, uint32_t position);
   void define(Value value);
   Value ensure_in_register(Value value);
   void make_room(Pressure wanted, std::optional<uint32_t> position);
   void release(Value value);
   void store(Value value);
   uint32_t new_slot();
   void emit_access(Opcode opcode, Value value, uint32_t slot);

   Function& f_;
   int limit_;
   int half_limit_;
   bool rewriting_ = false; ///< Whether this is the second sweep.
   IdVector<Value, ValueState> states_;
   Value zero_; ///< The base address of the first page.

   BlockId block_;
   std::vector<InstrId> code_;
   std::vector<Value> active_; ///< The values that are in registers.
   Pressure pressure_;
   /// For each use in the block, last first: the position of the next use of the same value.
   std::vector<uint32_t> next_uses_;
};

void Spiller::classify_values(const Liveness& liveness)
{
   states_.resize(f_.values.size());
   for (const BlockId block : f_.blocks.keys()) {
      const uint32_t weight =
         1U << log2_loop_weight * std::min(f_[block].loop_depth, max_weighted_depth);
      for (const InstrId id : f_[block].instrs) {
         for (const Value value : f_.uses(f_[id])) {
            if (value)
               states_[value].weight += f_.is_rematerializable(value) ? 0 : weight;
         }
      }
      for (const Value value : liveness.live_in(block))
         states_[value].crosses_blocks = true;
      for (const Phi& phi : f_[block].phis) {
         states_[phi.def].crosses_blocks = true;
         states_[phi.def].weight += phi_weight * weight;
      }
   }
   for (const Vector& array : f_.arrays) {
      for (const Value element : array)
         states_[element].pinned = true;
   }
}

uint32_t Spiller::new_slot()
{
   f_.private_bytes = align_up(f_.private_bytes, slot_bytes) + slot_bytes;
   return f_.private_bytes - slot_bytes;
}

/// Appends an ldp that defines `value`, or an stp that reads it.
void Spiller::emit_access(Opcode opcode, Value value, uint32_t slot)
{
   Value base = zero_;
   if (slot >= page_bytes) {
      Draft page = move_draft(base = f_.add_value(RegClass::Full), false);
      page.code.src[0] = Operand::immediate(static_cast<int32_t>(slot - slot % page_bytes));
      code_.push_back(f_.add(page, block_));
   }
   Draft draft(opcode);
   draft.code.type = f_.is_half(value) ? isa::Type::U16 : isa::Type::U32;
   draft.code.count = 1;
   draft.code.offset = static_cast<int32_t>(slot % page_bytes);
   draft.sources[0] = {base};
   (opcode == Opcode::ldp ? draft.defs : draft.sources[1]) = {value};
   (opcode == Opcode::ldp ? draft.reads : draft.writes) = Memory::Private;
   code_.push_back(f_.add(draft, block_));
}

/// Gives their slots to the spilled phis, and to the sources that can share them. A source that
/// stays within its block may, as it has to be stored anyway.
void Spiller::share_slots(const Liveness& liveness)
{
   const IdVector<Value, Value> owners = share_spill_slots(f_, liveness, [&](Value value) {
      const ValueState& state = states_[value];
      return (state.in_memory || !state.crosses_blocks) && !f_.is_rematerializable(value);
   });
   for (const Value value : owners.keys()) {
      if (!owners[value])
         continue;
      std::optional<uint32_t>& slot = states_[owners[value]].slot;
      if (!slot)
         slot = new_slot();
      states_[value].slot = slot;
      states_[value].in_memory = true;
   }
}

/// A spilled phi becomes a store in each predecessor whose source is not in its slot already. If it
/// has no slot, such a store could overwrite it too soon. It then passes through an extra slot,
/// from which its own block loads it, and is spilled like any other value.
void Spiller::spill_phis()
{
   for (const BlockId block : f_.blocks.keys()) {
      std::vector<InstrId> loads;
      const auto spill_phi = [&](const Phi& phi) {
         if (!states_[phi.def].in_memory)
            return false;
         const std::optional<uint32_t> own = states_[phi.def].slot;
         const uint32_t slot = own ? *own : new_slot();
         for (uint32_t edge = 0; edge < phi.sources.size(); ++edge) {
            if (!phi.sources[edge] || states_[phi.sources[edge]].slot == slot)
               continue;
            block_ = f_[block].predecessors[edge];
            emit_access(Opcode::stp, phi.sources[edge], slot);
            f_[block_].instrs.insert(f_[block_].instrs.end(), code_.begin(), code_.end());
            code_.clear();
         }
         if (own)
            return states_[phi.def].stored = true;
         block_ = block;
         emit_access(Opcode::ldp, phi.def, slot);
         loads.insert(loads.end(), code_.rbegin(), code_.rend());
         code_.clear();
         return true;
      };
      std::erase_if(f_[block].phis, spill_phi);
      f_[block].instrs.insert(f_[block].instrs.begin(), loads.rbegin(), loads.rend());
   }
}

void Spiller::find_next_uses(BlockId block, const Liveness& liveness)
{
   const std::vector<InstrId>& instrs = f_[block].instrs;
   for (const Value value : liveness.live_out(block)) {
      const ValueState& state = states_[value];
      states_[value].next_use =
         state.in_memory ? never : later_block - std::min(state.weight, max_weight);
   }
   for_each_exit_use(f_, block, [&](Value value) { states_[value].next_use = instrs.size(); });
   for (uint32_t position = instrs.size(); position--;) {
      const std::span<const Value> uses = f_.uses(f_[instrs[position]]);
      for (size_t i = uses.size(); i--;) {
         if (uses[i])
            next_uses_.push_back(std::exchange(states_[uses[i]].next_use, position));
      }
   }
}

void Spiller::store(Value value)
{
   ValueState& state = states_[value];
   if (!rewriting_ || std::exchange(state.stored, true) || f_.is_rematerializable(value))
      return;
   if (!state.slot)
      state.slot = new_slot();
   emit_access(Opcode::stp, state.in_register, *state.slot);
}

void Spiller::release(Value value)
{
   if (!std::exchange(states_[value].in_register, {}))
      return;
   pressure_.add(f_[value].reg_class, -1);
   *std::ranges::find(active_, value) = active_.back();
   active_.pop_back();
}

/// Evicts values until `wanted` more units fit, or until nothing more can be evicted. The sources
/// of the instruction at `position` stay.
void Spiller::make_room(Pressure wanted, std::optional<uint32_t> position)
{
   for (;;) {
      const bool only_halves = pressure_.all + wanted.all <= limit_;
      if (only_halves && pressure_.halves + wanted.halves <= half_limit_)
         return;
      Value victim;
      for (const Value value : active_) {
         const ValueState& state = states_[value];
         // The first sweep has settled which values cross blocks in registers.
         const bool resident = rewriting_ && state.crosses_blocks && !state.in_memory;
         const bool helps = only_halves ? f_.is_half(value) : units_of(f_[value].reg_class) > 0;
         if (!state.pinned && !resident && helps && state.next_use != position &&
             (!victim || state.next_use > states_[victim].next_use))
            victim = value;
      }
      if (!victim)
         return;
      states_[victim].in_memory |= states_[victim].crosses_blocks;
      store(victim);
      release(victim);
   }
}

Value Spiller::ensure_in_register(Value value)
{
   if (states_[value].in_register)
      return states_[value].in_register;
   assert(!rewriting_ || states_[value].stored);
   const Value reloaded = rewriting_ ? f_.add_value(f_[value].reg_class) : value;
   if (rewriting_ && f_.is_rematerializable(value))
      code_.push_back(f_.clone(f_[value].def, reloaded, block_));
   else if (rewriting_)
      emit_access(Opcode::ldp, reloaded, *states_[value].slot);
   active_.push_back(value);
   pressure_.add(f_[value].reg_class, 1);
   return states_[value].in_register = reloaded;
}

void Spiller::define(Value value)
{
   states_[value].in_register = value;
   active_.push_back(value);
   pressure_.add(f_[value].reg_class, 1);
   if (states_[value].in_memory)
      store(value);
   if (states_[value].next_use == never)
      release(value);
}

void Spiller::visit_instr(InstrId id, uint32_t position)
{
   const ValueList uses(f_.uses(f_[id]));
   const ValueList defs(f_.defs(f_[id]));
   // With more values than sources, some source is a vector. Coalescing may copy all its values.
   const bool may_be_copied = uses.size() > Instr::max_sources && f_[id].macro != Macro::ArrayEnd;
   Pressure wanted;
   for (const Value value : uses) {
      if (value)
         wanted.add(f_[value].reg_class, !states_[value].in_register + may_be_copied);
   }
   for (const Value value : defs) {
      if (value)
         wanted.add(f_[value].reg_class, 1);
   }
   make_room(wanted, position);

   for (uint32_t i = 0; i < uses.size(); ++i) {
      if (!uses[i])
         continue;
      const Value in_register = ensure_in_register(uses[i]);
      f_.uses(f_[id])[i] = in_register;
      states_[uses[i]].next_use = next_uses_.back();
      next_uses_.pop_back();
      if (states_[uses[i]].next_use == never)
         release(uses[i]);
   }
   code_.push_back(id);
   for (const Value value : defs) {
      if (value)
         define(value);
   }
}

void Spiller::visit_block(BlockId block, const Liveness& liveness)
{
   block_ = block;
   find_next_uses(block, liveness);
   for (const Value value : liveness.live_in(block)) {
      if (!states_[value].in_memory)
         define(value);
   }
   std::span<const InstrId> instrs = f_[block].instrs;
   uint32_t position = 0;
   // The first instruction defines `zero_`, without which no input could be stored.
   if (block == f_.first_block() && rewriting_)
      visit_instr(instrs[position++], 0);
   for_each_entry_def(f_, block, [&](Value value) { define(value); });
   make_room({}, std::nullopt);
   for (; position < instrs.size(); ++position)
      visit_instr(instrs[position], position);
   for_each_exit_use(f_, block, [&](Value& value) { value = ensure_in_register(value); });

   for (const Value value : liveness.live_out(block))
      states_[value].next_use = never;
   while (!active_.empty())
      release(active_.back());
   assert(pressure_.all == 0 && next_uses_.empty());
   f_[block].instrs = std::exchange(code_, {});
}

void Spiller::run()
{
   const Liveness before(f_);
   classify_values(before);
   for (const BlockId block : f_.blocks.keys())
      visit_block(block, before);
   share_slots(before);

   Draft zero = move_draft(zero_ = f_.add_value(RegClass::Full), false);
   zero.code.src[0] = Operand::immediate(0);
   spill_phis();
   std::vector<InstrId>& entry = f_[f_.first_block()].instrs;
   entry.insert(entry.begin(), f_.add(zero, f_.first_block()));
   states_.resize(f_.values.size());
   states_[zero_].pinned = true;

   rewriting_ = true;
   const Liveness after(f_);
   for (const BlockId block : f_.blocks.keys())
      visit_block(block, after);
   remove_dead_code(f_);
}

} // namespace

void spill(Function& function, int limit, int half_limit)
{
   Spiller(function, limit, half_limit).run();
}

} // namespace halfpipe::adreno
