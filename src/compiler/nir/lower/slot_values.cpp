#include "compiler/nir/lower/slot_values.h"

#include "compiler/nir/control_flow.h"

#include <algorithm>
#include <cassert>
#include <numeric>

namespace halfpipe::nir {
namespace {

struct Scalar {
   unsigned bit_size;
   bool relaxed;
};

Scalar describe(const Shader& shader, Place place)
{
   const Variable& variable = shader.variables[place.variable];
   const Type* type = &shader.types[variable.type];
   bool relaxed = variable.relaxed;
   uint32_t scalar = place.scalar;
   while (!type->is_scalar_or_vector()) {
      if (!type->is_struct()) {
         type = &shader.types[type->element];
         scalar %= type->num_scalars;
         continue;
      }
      const auto member =
         std::ranges::upper_bound(type->members, scalar, {}, &Member::first_scalar) - 1;
      scalar -= member->first_scalar;
      relaxed |= member->relaxed;
      type = &shader.types[member->type];
   }
   return {type->bit_size, relaxed && type->bit_size == 32};
}

} // namespace

SlotValues::SlotValues(Shader& shader, const Nesting& nesting, const VariableSlots& slots)
   : shader_(shader), nesting_(nesting), slots_(slots), current_(slots.size()),
     history_at_exit_(nesting.order().size()), index_of_(slots.size())
{
}

Value SlotValues::initial(uint32_t slot)
{
   const Place place = slots_.place_of_slot(slot);
   const std::vector<uint64_t>& bits = shader_.variables[place.variable].initializer;
   const unsigned bit_size = describe(shader_, place).bit_size;
   return bits.empty() ? shader_.undef(bit_size) : shader_.constant(bits[place.scalar], bit_size);
}

void SlotValues::write(uint32_t slot, Value value)
{
   // Past its live range, a slot is loaded only in a block that stores it first. No phi needs those
   // changes, nor the ones outside all constructs.
   if (!open_.empty() && position_ <= slots_.live_range(slot).end && current_[slot] != value)
      history_.push_back({slot, current_[slot], value});
   current_[slot] = value;
}

void SlotValues::begin_block(BlockId block)
{
   position_ = nesting_.position(block);
   if (nesting_.closed_by(block))
      return merge_edges(block);
   const ConstructId parent = nesting_.parent(block);
   if (!parent)
      return;

   if (block == shader_[parent].else_first) {
      collect_changed(open_.back().history_begin);
      for (const Change& change : changed_)
         write(change.slot, change.before);
      return;
   }
   open_.push_back({uint32_t(history_.size()), uint32_t(loop_phis_.size())});
   if (shader_[block].predecessors.size() > 1)
      begin_loop(parent);
}

void SlotValues::end_block(BlockId block)
{
   history_at_exit_[position_] = history_.size();
   const Exit exit = shader_[block].exit;
   if (exit.kind == Exit::Kind::Break) {
      uint32_t& outermost = open_.back().outermost_exit;
      outermost = std::min(outermost, nesting_.depth(shader_[exit.construct].first));
   } else if (exit.kind == Exit::Kind::Repeat) {
      for (; loop_phis_.size() > open_.back().loop_phis_begin; loop_phis_.pop_back())
         shader_[loop_phis_.back().after].source(1) = read(loop_phis_.back().slot);
   }
}

Value SlotValues::add_slot_phi(BlockId block, uint32_t slot)
{
   const Place place = slots_.place_of_slot(slot);
   const Scalar scalar = describe(shader_, place);
   const Value phi = add_phi(shader_, block, scalar.bit_size);
   shader_[phi].flags = scalar.relaxed ? Flag::Relaxed : Flags{};
   shader_[phi].position = shader_.variables[place.variable].position;
   return phi;
}

void SlotValues::begin_loop(ConstructId loop)
{
   const BlockId header = shader_[loop].first;
   const uint32_t last = nesting_.position(shader_[loop].after) - 1;
   shader_.spend(slots_.stored_in(loop).size());
   for (const uint32_t slot : slots_.stored_in(loop)) {
      const VariableSlots::LiveRange live = slots_.live_range(slot);
      if (!live.covers(position_) || !live.covers(last) || !slots_.is_promoted(slot) ||
          (current_[slot] && shader_[current_[slot]].block == header))
         continue;
      const Value phi = add_slot_phi(header, slot);
      shader_[phi].source(0) = read(slot);
      loop_phis_.push_back({.slot = slot, .after = phi});
      write(slot, phi);
   }
}

/// Lists the slots that have changed since `history_begin`. Both `before` and `after` are set to
/// the value that the slot had then.
void SlotValues::collect_changed(uint32_t history_begin)
{
   shader_.spend(history_.size() - history_begin);
   changed_.clear();
   for (const Change& change : std::span(history_).subspan(history_begin)) {
      uint32_t& index = index_of_[change.slot];
      if (index < changed_.size() && changed_[index].slot == change.slot)
         continue;
      index = changed_.size();
      changed_.push_back({change.slot, change.before, change.before});
   }
}

void SlotValues::merge_edges(BlockId block)
{
   const OpenConstruct closed = open_.back();
   const bool has_outer_exit = closed.outermost_exit < open_.size();
   open_.pop_back();
   if (!open_.empty())
      open_.back().outermost_exit = std::min(open_.back().outermost_exit, closed.outermost_exit);

   const auto& edges = shader_[block].predecessors;
   if (edges.empty() ||
       (edges.size() == 1 && history_at_exit_[nesting_.position(edges[0])] == history_.size()))
      return;

   collect_changed(closed.history_begin);
   find_edge_values(block, closed.history_begin);
   // Keep only the construct's net effect. That must wait if a break inside it leaves an outer
   // construct too, because that break's edge still has to be replayed.
   if (!has_outer_exit) {
      history_.resize(closed.history_begin);
      for (const Change& change : changed_)
         current_[change.slot] = change.before;
   }
   Value* row = edge_values_.data();
   for (const Change& change : changed_) {
      const bool is_live = slots_.live_range(change.slot).covers(position_);
      write(change.slot, is_live ? merge(block, change.slot, {row, edges.size()}) : Value{});
      row += is_live ? edges.size() : 0;
   }
}

/// Replays the history once, and stops at the end of each predecessor to note the live slots'
/// values.
void SlotValues::find_edge_values(BlockId block, uint32_t history_begin)
{
   SmallVector<uint32_t, 32> live;
   for (uint32_t i = 0; i < changed_.size(); ++i) {
      if (slots_.live_range(changed_[i].slot).covers(position_))
         live.push_back(i);
   }

   const auto& edges = shader_[block].predecessors;
   const auto time_of = [&](uint32_t edge) {
      return history_at_exit_[nesting_.position(edges[edge])];
   };
   SmallVector<uint32_t, 8> by_time(edges.size());
   std::iota(by_time.begin(), by_time.end(), 0);
   std::ranges::sort(by_time, {}, time_of);

   shader_.spend(size_t{live.size()} * edges.size());
   edge_values_.resize(size_t{live.size()} * edges.size());
   uint32_t time = history_begin;
   for (const uint32_t edge : by_time) {
      assert(time_of(edge) >= history_begin && time_of(edge) <= history_.size());
      for (; time < time_of(edge); ++time)
         changed_[index_of_[history_[time].slot]].after = history_[time].after;
      for (size_t row = 0; row < live.size(); ++row)
         edge_values_[row * edges.size() + edge] = changed_[live[row]].after;
   }
}

Value SlotValues::merge(BlockId block, uint32_t slot, std::span<Value> sources)
{
   if (std::ranges::all_of(sources, [&](Value source) { return source == sources[0]; }))
      return sources[0];
   const Value phi = add_slot_phi(block, slot);
   for (uint32_t i = 0; i < sources.size(); ++i)
      shader_[phi].source(i) = or_initial(slot, sources[i]);
   return phi;
}

} // namespace halfpipe::nir
