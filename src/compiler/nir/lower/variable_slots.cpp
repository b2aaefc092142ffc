#include "compiler/nir/lower/variable_slots.h"

#include <algorithm>
#include <cassert>

namespace halfpipe::nir {
namespace {

/// Several times a GPU's register file. A larger variable is better off in memory.
constexpr uint32_t max_promoted_scalars = 1024;
/// What a slot is charged to Shader::spend, for the memory that it takes.
constexpr uint64_t steps_per_slot = 4;

} // namespace

VariableSlots::VariableSlots(Shader& shader, const Nesting& nesting)
   : shader_(shader), nesting_(nesting), variables_(shader.variables.size()),
     places_(shader.num_values())
{
   assign_slots();
   stores_before_.reserve(nesting.order().size() + 1);
   for (const BlockId block : nesting.order())
      scan_block(block);
   stores_before_.push_back(stores_.size());
   // A pointer escapes through a phi. Phis come last, as a back edge's source is scanned after
   // them.
   for (const BlockId block : nesting.order()) {
      for (const Value phi : shader[block].phis) {
         for (const Value source : shader[phi].sources())
            escape(source);
      }
   }
   count_promoted_slots();
}

void VariableSlots::assign_slots()
{
   const bool is_inlined = std::ranges::count_if(shader_.functions, [](const Function& function) {
                              return bool(function.first);
                           }) == 1;
   uint32_t total = 0;
   for (const VariableId id : shader_.variables.keys()) {
      const Variable& variable = shader_.variables[id];
      const uint32_t count = shader_.types[variable.type].num_scalars;
      const bool is_local =
         variable.mode == Mode::Function || (variable.mode == Mode::Private && is_inlined);
      variables_[id] = {total,
                        is_local && !variable.removed && count <= max_promoted_scalars ? count : 0};
      total += variables_[id].num_slots;
      shader_.spend(steps_per_slot * variables_[id].num_slots);
   }
   slots_.reserve(total + size_t{1});
   for (const VariableId id : shader_.variables.keys())
      slots_.insert(slots_.end(), variables_[id].num_slots, {.variable = id});
   slots_.emplace_back(); // Where the last pinned range ends.
}

void VariableSlots::scan_block(BlockId block)
{
   position_ = nesting_.position(block);
   stores_before_.push_back(stores_.size());
   while (!loops_.empty() && loops_.back().end < position_)
      loops_.pop_back();

   list_end_ = UINT32_MAX;
   if (const ConstructId parent = nesting_.parent(block)) {
      const Construct& construct = shader_[parent];
      const bool in_first_arm =
         construct.else_first && position_ < nesting_.position(construct.else_first);
      list_end_ = nesting_.position(in_first_arm ? construct.else_first : construct.after);
      if (construct.kind == Construct::Kind::Loop && construct.first == block)
         loops_.push_back({position_, list_end_ - 1});
   }

   for (const Value value : shader_[block].instrs)
      scan(value, shader_[value]);
}

void VariableSlots::scan(Value value, const Instr& instr)
{
   switch (instr.op) {
   case Op::extract: return;
   case Op::deref_var:
      if (variables_[instr.variable()].num_slots || instr.mode() == Mode::Constant)
         places_[value] = {instr.variable(), 0};
      return;
   case Op::deref_struct:
   case Op::deref_array: note_child(value, instr); break;
   case Op::load_deref: note_load(instr.source(0)); break;
   case Op::store_deref: note_store(instr.source(0)); break;
   case Op::copy_deref:
      note_load(instr.source(1));
      note_store(instr.source(0));
      break;
   default: break;
   }
   for (const Value source : instr.sources().subspan(num_plain_addresses(instr)))
      escape(source);
}

void VariableSlots::note_child(Value value, const Instr& deref)
{
   const Place parent = places_[deref.source(0)];
   places_[value] = child_place(shader_, parent, deref);
   if (parent.is_direct() && places_[value].scalar == Place::dynamic)
      pin(parent, shader_.types[shader_[deref.source(0)].type()].num_scalars);
}

void VariableSlots::pin(Place place, uint32_t count)
{
   if (!variables_[place.variable].num_slots)
      return;
   ++slots_[slot(place)].pins;
   --slots_[slot(place) + count].pins;
}

void VariableSlots::escape(Value pointer)
{
   if (const VariableId variable = places_[pointer].variable)
      pin({variable, 0}, variables_[variable].num_slots);
}

std::pair<uint32_t, uint32_t> VariableSlots::accessed_slots(Value deref)
{
   const Place place = places_[deref];
   if (!place.is_direct() || !variables_[place.variable].num_slots)
      return {};
   const uint32_t count = shader_.types[shader_[deref].type()].num_scalars;
   shader_.spend(count);
   return {slot(place), slot(place) + count};
}

void VariableSlots::note_load(Value deref)
{
   has_work_ |= places_[deref].is_direct() && shader_[deref].mode() == Mode::Constant;
   for (auto [i, end] = accessed_slots(deref); i < end; ++i) {
      Slot& slot = slots_[i];
      if (slot.last_store == position_)
         continue;
      // The slot is live from the dominating store, and throughout every loop entered since then.
      const uint32_t stored = position_ < slot.dominated_end ? slot.dominating_store : 0;
      const auto loop = std::ranges::upper_bound(loops_, stored, {}, &LiveRange::begin);
      slot.live.begin = std::min(slot.live.begin, stored);
      slot.live.end = std::max(slot.live.end, loop == loops_.end() ? position_ : loop->end);
   }
}

void VariableSlots::note_store(Value deref)
{
   for (auto [i, end] = accessed_slots(deref); i < end; ++i) {
      Slot& slot = slots_[i];
      if (std::exchange(slot.last_store, position_) != position_ && !loops_.empty())
         stores_.push_back(i);
      if (position_ >= slot.dominated_end) {
         slot.dominating_store = position_;
         slot.dominated_end = list_end_;
      }
   }
}

void VariableSlots::count_promoted_slots()
{
   promoted_before_.reserve(slots_.size());
   uint32_t promoted = 0;
   int32_t pins = 0;
   for (const Slot& slot : slots_) {
      promoted_before_.push_back(promoted);
      pins += slot.pins;
      promoted += pins == 0;
   }
   assert(pins == 0);
   slots_.pop_back();
   has_work_ |= promoted_before_.back() > 0;
}

Place VariableSlots::place_of_slot(uint32_t slot) const
{
   const VariableId variable = slots_[slot].variable;
   return {variable, slot - variables_[variable].first_slot};
}

uint32_t VariableSlots::count_promoted(Place place, uint32_t count) const
{
   if (!place.is_direct() || !variables_[place.variable].num_slots)
      return 0;
   return promoted_before_[slot(place) + count] - promoted_before_[slot(place)];
}

bool VariableSlots::is_wholly_promoted(VariableId variable) const
{
   const uint32_t count = variable ? variables_[variable].num_slots : 0;
   return count && count_promoted({variable, 0}, count) == count;
}

std::span<const uint32_t> VariableSlots::stored_in(ConstructId loop) const
{
   const uint32_t begin = stores_before_[nesting_.position(shader_[loop].first)];
   const uint32_t end = stores_before_[nesting_.position(shader_[loop].after)];
   return {stores_.data() + begin, end - begin};
}

} // namespace halfpipe::nir
