#include "compiler/nir/available_values.h"

#include <algorithm>
#include <bit>

namespace halfpipe::nir {
namespace {

/// The steps up the dominator tree that one block may take: a base, and more for each predecessor.
constexpr size_t base_climbs = 256;
constexpr size_t climbs_per_edge = 16;

constexpr size_t first_table_size = 256;
constexpr size_t table_growth = 4;

uint32_t hash(const Instr& instr)
{
   constexpr uint64_t scramble = 0x9e3779b97f4a7c15;
   const unsigned count = instr.num_sources + instr.info().num_indices;
   uint64_t state = (static_cast<uint64_t>(instr.op) << 8 | instr.bit_size) * scramble;
   unsigned i = 0;
   if (instr.is(Trait::Commutative)) {
      const uint64_t a = instr.operands[0].index;
      const uint64_t b = instr.operands[1].index;
      state = (state + (a < b ? a << 24 ^ b : b << 24 ^ a)) * scramble;
      i = 2;
   }
   for (; i < count; ++i)
      state = ((state >> 29 ^ state) + instr.operands[i].index) * scramble;
   return state >> 32;
}

bool equal(const Instr& a, const Instr& b)
{
   if (a.op != b.op || a.bit_size != b.bit_size || a.num_components != b.num_components ||
       a.num_sources != b.num_sources)
      return false;
   const bool swapped =
      a.is(Trait::Commutative) && a.operands[0] == b.operands[1] && a.operands[1] == b.operands[0];
   const unsigned count = a.num_sources + a.info().num_indices;
   for (unsigned i = swapped ? 2 : 0; i < count; ++i) {
      if (a.operands[i] != b.operands[i])
         return false;
   }
   return true;
}

} // namespace

BlockId AvailableValues::common_dominator(BlockId block) const
{
   const auto& predecessors = shader_[block].predecessors;
   // Thousands of joins may each span the same long chain, so the search is limited. Giving up is
   // safe: the block then reuses no value from earlier ones.
   size_t climbs_left = base_climbs + climbs_per_edge * predecessors.size();
   BlockId common;
   // From the last, which is the deepest, so that a chain of exits is climbed only once.
   for (uint32_t i = predecessors.size(); i-- > 0;) {
      BlockId other = predecessors[i];
      if (shader_[other].exit.kind == Exit::Kind::Repeat)
         continue;
      if (!nodes_[other].depth)
         return {};
      while (common && common != other) {
         BlockId& deeper = nodes_[common].depth > nodes_[other].depth ? common : other;
         deeper = nodes_[deeper].dominator;
         if (!deeper || !climbs_left--)
            return {};
      }
      common = other;
   }
   return common;
}

void AvailableValues::enter(BlockId block)
{
   if (nodes_.size() < shader_.blocks.size())
      nodes_.resize(shader_.blocks.size() * size_t{2});

   const BlockId dominator = common_dominator(block);
   SmallVector<BlockId, 8> missing{block};
   BlockId meeting = dominator;
   for (; meeting && !nodes_[meeting].on_path; meeting = nodes_[meeting].dominator)
      missing.push_back(meeting);

   for (; !path_.empty() && path_.back() != meeting; path_.pop_back())
      nodes_[path_.back()].on_path = false;
   nodes_[block] = {.dominator = dominator, .depth = dominator ? nodes_[dominator].depth + 1 : 1};
   for (; !missing.empty(); missing.pop_back()) {
      path_.push_back(missing.back());
      nodes_[missing.back()].on_path = true;
   }
}

Value& AvailableValues::find(const Instr& instr)
{
   if (count_ >= table_.size() / 2)
      grow();

   const uint32_t key = hash(instr);
   const size_t mask = table_.size() - 1;
   size_t slot = key & mask;
   for (; table_[slot].value; slot = (slot + 1) & mask) {
      Value& known = table_[slot].value;
      if (table_[slot].hash != key || !equal(shader_[known], instr))
         continue;
      const BlockId home = shader_[known].block;
      const bool in_reach = instr.is(Trait::Convergent) ? home == path_.back()
                                                        : nodes_.has(home) && nodes_[home].on_path;
      if (!in_reach || shader_.is_replaced(known))
         known = {};
      return known;
   }
   ++count_;
   table_[slot].hash = key;
   return table_[slot].value;
}

void AvailableValues::grow()
{
   // A pass that outgrows the first table is likely to enter most of the shader.
   const size_t size = table_.empty() ? first_table_size
                                      : std::max(table_.size() * table_growth,
                                                 std::bit_floor(size_t{shader_.num_values()}));
   for (const Entry& entry : std::exchange(table_, std::vector<Entry>(size))) {
      if (!entry.value)
         continue;
      size_t slot = entry.hash & (size - 1);
      while (table_[slot].value)
         slot = (slot + 1) & (size - 1);
      table_[slot] = entry;
   }
}

} // namespace halfpipe::nir
