// Merges memory accesses, since one access of several components costs no more than one of a single
// component. Within a block, a load moves up to join an earlier load nearby. A store moves down to
// join a later store that it touches. Neither may pass an access that might conflict with it.

#include "compiler/nir/memory_access.h"
#include "compiler/nir/opt/opt.h"
#include "compiler/nir/rewrite.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

/// How many of the latest accesses are searched for a partner.
constexpr size_t window = 48;

class Vectorizer {
public:
   explicit Vectorizer(Shader& shader) : shader_(shader), limits_(shader.options.target.limits) {}

   bool run()
   {
      for (const BlockId block : all_blocks(shader_)) {
         block_begin_ = accesses_.size();
         for (const Value value : shader_[block].instrs) {
            if (!shader_[value].is_alu())
               scan(value, shader_[value]);
         }
      }
      if (leaders_.empty())
         return false;
      return rewrite(
         shader_, [&](Builder& b, Value value, Instr& instr) { return visit(b, value, instr); },
         Builder::Style::Verbatim);
   }

private:
   /// Any instruction that reads or writes memory. Merged accesses form a group. Its *leader* is
   /// the one that stays, and has the range of the whole group.
   struct Access {
      Value value;
      MemoryRange range;
      bool writes = false;
      bool takes_partners = false;
      Values scalars; ///< What a store writes, or what a merged load has given.
   };

   bool can_merge(const Instr& instr) const
   {
      if (!is_offset_access(instr) || is_volatile(instr))
         return false;
      // Bytes gain only where they may become a wider element, which saves a buffer its atomics.
      if (MemoryRange::of(shader_, instr).bit_size == 8 && instr.op != Op::store_ssbo)
         return false;
      // Uniforms at constant offsets are not loaded at all, but read from constant registers.
      return !instr.is(Trait::Pure) || (instr.align() >= limits_.uniform_line_bytes &&
                                        !shader_[instr.sources().back()].is_constant());
   }

   void scan(Value value, const Instr& instr)
   {
      if (instr.is(Trait::Kills) || instr.op == Op::barrier) {
         block_begin_ = accesses_.size();
      } else if (can_merge(instr)) {
         Access access{value, MemoryRange::of(shader_, instr), instr.is(Trait::Writes), true,
                       Values(instr.variadic_sources())};
         if (!find_partner(access) || access.writes || !shader_.is_pure(instr))
            accesses_.push_back(std::move(access));
      } else if (instr.info().traits.has_any(Trait::Reads | Trait::Writes)) {
         accesses_.push_back({value, MemoryRange::of(shader_, instr), instr.is(Trait::Writes)});
      }
   }

   bool find_partner(Access& access)
   {
      const size_t first =
         std::max(block_begin_, accesses_.size() - std::min(accesses_.size(), window));
      for (size_t i = accesses_.size(); i-- > first;) {
         const auto joined = join(accesses_[i], access);
         if (joined && can_move(access.writes ? accesses_[i] : access, i + 1)) {
            merge(i, access, *joined);
            return true;
         }
      }
      return false;
   }

   /// The range that covers both, if one instruction can.
   std::optional<MemoryRange> join(const Access& earlier, const Access& later) const
   {
      const Instr& a = shader_[earlier.value];
      const Instr& b = shader_[later.value];
      if (!earlier.takes_partners || a.op != b.op || !earlier.range.has_origin_of(later.range) ||
          earlier.range.bit_size != later.range.bit_size ||
          (a.has_index(Index::access) && a.access() != b.access()))
         return std::nullopt;

      const bool ascends = int32_t(later.range.begin - earlier.range.begin) >= 0;
      MemoryRange low = ascends ? earlier.range : later.range;
      const MemoryRange& high = ascends ? later.range : earlier.range;
      const uint32_t distance = high.begin - low.begin;
      const uint32_t start = distance / low.scalar_bytes();
      if (distance % low.scalar_bytes() || start + high.count > limits_.max_access_components ||
          (later.writes && start > low.count))
         return std::nullopt;
      low.count = std::max(low.count, start + high.count);
      if (a.is(Trait::Pure) &&
          low.begin % limits_.uniform_line_bytes + low.bytes() > limits_.uniform_line_bytes)
         return std::nullopt;
      return low;
   }

   /// Whether an access commutes with all those from `first` on.
   bool can_move(const Access& moved, size_t first) const
   {
      return shader_.is_pure(shader_[moved.value]) ||
             std::all_of(accesses_.begin() + first, accesses_.end(), [&](const Access& other) {
                return !(moved.writes || other.writes) ||
                       !moved.range.may_overlap(shader_, other.range);
             });
   }

   void merge(size_t partner, Access& later, const MemoryRange& joined)
   {
      Access& earlier = accesses_[partner];
      leaders_.resize(shader_.num_values(), alone);
      if (!later.writes) {
         leaders_[later.value] = leaders_[earlier.value] = partner;
         shader_[earlier.value].flags &= shader_[later.value].flags;
         widen_bounds(shader_[earlier.value], shader_[later.value]);
         earlier.range = joined;
         later.takes_partners = false;
         return;
      }
      Values scalars(joined.count);
      for (const Access* part : {&earlier, &later})
         std::ranges::copy(part->scalars, scalars.begin() + joined.index_of(part->range));
      later.scalars = scalars;
      later.range = joined;
      earlier.takes_partners = false;
      leaders_[earlier.value] = leaders_[later.value] = accesses_.size();
   }

   static void widen_bounds(Instr& load, const Instr& other)
   {
      if (!load.has_index(Index::range_begin))
         return;
      const bool is_bounded = load.range_end() && other.range_end();
      load.set_range_begin(std::min(load.range_begin(), other.range_begin()));
      load.set_range_end(is_bounded ? std::max(load.range_end(), other.range_end()) : 0);
   }

   Rewritten visit(Builder& b, Value value, Instr& instr)
   {
      if (leaders_[value] == alone)
         return {};
      Access& group = accesses_[leaders_[value]];
      if (group.writes) {
         if (group.value != value)
            return Rewritten::removed();
         Values sources(instr.sources().first(instr.info().num_sources));
         for (const Value scalar : group.scalars)
            sources.push_back(shader_.resolve(scalar));
         shader_.set_sources(value, sources);
         instr.set_base(group.range.begin);
         return {};
      }
      const unsigned start = group.range.index_of(MemoryRange::of(shader_, instr));
      if (group.value == value) {
         const Value wide = b.add(instr);
         shader_[wide].num_components = group.range.count;
         shader_[wide].set_base(group.range.begin);
         group.scalars = b.components(wide);
      }
      return Values(std::span(group.scalars).subspan(start, instr.num_components));
   }

   static constexpr uint32_t alone = UINT32_MAX;

   Shader& shader_;
   const Limits& limits_;
   std::vector<Access> accesses_;
   size_t block_begin_ = 0;            ///< Nothing merges with an access before this one.
   IdVector<Value, uint32_t> leaders_; ///< Into accesses_. Empty until something merges.
};

} // namespace

bool opt_vectorize_io(Shader& shader)
{
   return Vectorizer(shader).run();
}

} // namespace halfpipe::nir
