// Reductions and scans. Both combine values as a balanced tree, a level at a time. At each level
// the subgroup is cut into *clusters* twice as wide as before, and the upper half of each cluster
// takes in the total of its lower half. There are two ways to do that, with equal results.
//
// If every invocation is active, each keeps the total of its half, and shfl.xor swaps the totals:
//
//    total      a     b     c     d
//    xor 1      ab    ab    cd    cd
//    xor 2      abcd  abcd  abcd  abcd
//
// But shfl cannot read an inactive invocation. So otherwise each keeps its inclusive scan, and the
// total of a half is that of its last active invocation. brcst.active fetches it in clusters of up
// to 8. Wider levels take a loop, with an iteration for each cluster.

#include "adreno/nir/scans.h"

#include "util/bits.h"
#include "util/error.h"

#include <bit>
#include <cmath>

namespace halfpipe::nir {
namespace {

constexpr uint32_t widest_brcst = 8;
constexpr uint32_t word_bits = 32;

Value identity(Builder& b, Op op, unsigned size)
{
   switch (op) {
   case Op::iadd:
   case Op::ior:
   case Op::ixor:
   case Op::umax:
   case Op::fadd: return b.imm(0, size);
   case Op::imul: return b.imm(1, size);
   case Op::iand:
   case Op::umin: return b.imm(bit_mask(size), size);
   case Op::imin: return b.imm(bit_mask(size - 1), size);
   case Op::imax: return b.imm(~bit_mask(size - 1), size);
   case Op::fmul: return b.imm_float(1, size);
   case Op::fmin: return b.imm_float(INFINITY, size);
   case Op::fmax: return b.imm_float(-INFINITY, size);
   default: fail("{} cannot combine the values of a subgroup", info(op).name);
   }
}

/// A value that leaves the other operand exactly as it is. The identity is not always that: adding
/// 0.0 changes -0.0, and a minimum with infinity changes a NaN.
Value neutral(Builder& b, Op op, unsigned size)
{
   if (op == Op::fadd)
      return b.imm_float(-0.0, size);
   return op == Op::fmin || op == Op::fmax ? b.imm_float(NAN, size) : identity(b, op, size);
}

class Scan {
public:
   Scan(const Exchange& exchange, const Instr& instr)
      : x_(exchange), b_(exchange.b), kind_(instr.op), op_(instr.reduction()),
        value_(instr.source(0)), size_(instr.bit_size)
   {
      const ShaderInfo& info = b_.shader.info;
      const uint32_t wave = info.subgroup_size ? info.subgroup_size
                                               : b_.shader.options.target.limits.max_subgroup_size;
      const auto [width, height, depth] = info.workgroup_size;
      const uint32_t group = has_workgroups(info.stage) ? width * height * depth : 0;
      invocations_ = group ? std::min(std::bit_ceil(group), wave) : wave;
      width_ = instr.cluster_size() ? std::min(instr.cluster_size(), invocations_) : invocations_;
      starts_full_ = group && info.subgroup_size && group % invocations_ == 0;
      may_be_full_ = !group || group >= invocations_;
   }

   Value build(bool is_converged)
   {
      if (is_converged && starts_full_)
         return with_all_active();
      active_ = b_.ballot(b_.imm_bool(true));
      if (!may_be_full_)
         return with_any_active();
      const ConstructId branch = b_.push_if(are_all_active());
      const Value fast = with_all_active();
      b_.push_else(branch);
      const Value general = with_any_active();
      b_.pop(branch);
      return b_.phi(fast, general);
   }

private:
   /// An invocation's results over the levels so far. A reduction needs only the first.
   struct Partial {
      Value inclusive;
      Value exclusive;
   };

   Value combine(Value lower, Value upper) const { return b_.alu(op_, lower, upper); }

   Value are_all_active() const
   {
      Value all = active_[0];
      for (uint32_t word = 1; word < invocations_ / word_bits; ++word)
         all = b_.iand(all, active_[word]);
      return b_.ieq(all, b_.imm(bit_mask(std::min(invocations_, word_bits))));
   }

   Value with_all_active() const
   {
      Value total = value_;
      Value scanned = kind_ == Op::exclusive_scan ? identity(b_, op_, size_) : value_;
      for (uint32_t half = 1; half < width_; half *= 2) {
         const Value other = x_.at_distance(Op::shuffle_xor_adreno, total, b_.imm(half));
         total = combine(other, total);
         if (kind_ == Op::reduce)
            continue;
         const Value is_upper = b_.ine(b_.iand(x_.own_index(), b_.imm(half)), b_.imm(0));
         scanned = b_.bcsel(is_upper, combine(other, scanned), scanned);
      }
      return kind_ == Op::reduce ? total : scanned;
   }

   Value with_any_active() const
   {
      Partial partial{value_, identity(b_, op_, size_)};
      uint32_t done = 1;
      for (; x_.gpu.has_subgroup_shuffles && done < std::min(width_, widest_brcst); done *= 2) {
         const Value none = neutral(b_, op_, size_);
         partial = take_in(x_.from_lower_half(partial.inclusive, none, 2 * done), partial);
      }
      const Value gap = gap_to_next_active();
      if (done < width_)
         partial = wide_levels(partial, done, gap);
      if (kind_ != Op::reduce)
         return kind_ == Op::inclusive_scan ? partial.inclusive : partial.exclusive;

      const Value is_last = b_.uge(gap, b_.imm(width_));
      return width_ == invocations_
                ? x_.first_where(partial.inclusive, is_last)
                : search_clusters(partial.inclusive, is_last, b_.imm(width_)).value;
   }

   Partial take_in(Value below, Partial partial) const
   {
      return {combine(below, partial.inclusive), combine(below, partial.exclusive)};
   }

   /// The levels whose halves are `first_half` wide, or wider.
   Partial wide_levels(Partial start, uint32_t first_half, Value gap) const
   {
      const ConstructId loop = b_.push_loop();
      const Value half = b_.loop_phi(b_.imm(first_half));
      const Value inclusive = b_.loop_phi(start.inclusive);
      const Value exclusive = b_.loop_phi(start.exclusive);
      const Value whole = b_.ishl(half, b_.imm(1));
      const Found found = search_clusters(inclusive, b_.uge(gap, half), whole);
      // Only then is this invocation in the upper half, and the lower half not empty.
      const Value counts = b_.uge(found.apart, half);
      const Partial next =
         take_in(b_.bcsel(counts, found.value, neutral(b_, op_, size_)), {inclusive, exclusive});
      b_.break_if(b_.uge(whole, b_.imm(width_)), loop);
      b_.set_next(half, whole);
      b_.set_next(inclusive, next.inclusive);
      b_.set_next(exclusive, next.exclusive);
      b_.pop(loop);
      return next;
   }

   struct Found {
      Value value; ///< That of the cluster's first invocation in which the condition holds.
      Value apart; ///< The index of its first active invocation, xor that of this one.
   };

   /// Each iteration serves the lowest cluster that is still in the loop, which then leaves. The
   /// condition must hold somewhere in each cluster.
   Found search_clusters(Value value, Value condition, Value width) const
   {
      const Value own = x_.own_index();
      const ConstructId loop = b_.push_loop();
      const Value apart = b_.ixor(b_.read_first_invocation(32, own), own);
      const Value found = x_.first_where(value, condition);
      b_.break_if(b_.ult(apart, width), loop);
      b_.pop(loop);
      return {found, apart};
   }

   /// A number that is at least n, a power of two, exactly if the invocation is the last active one
   /// in its cluster of n. Its top bit is the highest in which the next active index differs.
   Value gap_to_next_active() const
   {
      const Value own = x_.own_index();
      const auto is_zero = [&](Value bits) { return b_.ieq(bits, b_.imm(0)); };
      Value word = active_[0];
      Value beyond = b_.imm(invocations_); // The gap if no later invocation of the word is active.
      if (invocations_ > word_bits) {
         Value odd_word = active_[1];
         if (invocations_ > 2 * word_bits) {
            const Value in_lower_pair = is_zero(b_.iand(own, b_.imm(2 * word_bits)));
            word = b_.bcsel(in_lower_pair, word, active_[2]);
            odd_word = b_.bcsel(in_lower_pair, odd_word, active_[3]);
            const Value upper = b_.bcsel(in_lower_pair, b_.ior(active_[2], active_[3]), b_.imm(0));
            beyond = b_.bcsel(is_zero(upper), beyond, b_.imm(2 * word_bits));
         }
         const Value in_even_word = is_zero(b_.iand(own, b_.imm(word_bits)));
         word = b_.bcsel(in_even_word, word, odd_word);
         const Value next_word = b_.bcsel(in_even_word, odd_word, b_.imm(0));
         beyond = b_.bcsel(is_zero(next_word), beyond, b_.imm(word_bits));
      }
      const Value later = b_.iand(word, b_.ishl(b_.imm(~1U), own));
      const Value next = b_.uclz_adreno(b_.bitfield_reverse(later));
      const Value within = b_.iand(b_.ixor(next, own), b_.imm(word_bits - 1));
      return b_.bcsel(is_zero(later), beyond, within);
   }

   const Exchange& x_;
   Builder& b_;
   Op kind_;
   Op op_;
   Value value_;
   unsigned size_;
   uint32_t invocations_ = 0; ///< A power of two that no invocation's index reaches.
   uint32_t width_ = 0;       ///< Of the widest level.
   bool starts_full_ = false; ///< Every wave starts with that many invocations.
   bool may_be_full_ = false;
   Values active_;
};

} // namespace

Value build_scan(const Exchange& exchange, const Instr& scan, bool is_converged)
{
   const Op op = scan.reduction();
   if (scan.op == Op::reduce && !scan.cluster_size() && scan.bit_size == 1 && op != Op::ixor) {
      return op == Op::iand ? exchange.b.vote_all(scan.source(0))
                            : exchange.b.vote_any(scan.source(0));
   }
   return Scan(exchange, scan).build(is_converged);
}

} // namespace halfpipe::nir
