#include "compiler/nir/opt/branch_bounds.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

bool is_order(Op op)
{
   return op == Op::ilt || op == Op::ige || op == Op::ult || op == Op::uge;
}

bool is_extreme(Op op)
{
   return op == Op::imin || op == Op::imax || op == Op::umin || op == Op::umax;
}

bool is_signed(Op op)
{
   return op == Op::ilt || op == Op::ige || op == Op::imin || op == Op::imax;
}

/// Whether `a + gap <= b` for all values in the ranges.
bool is_below(IntegerRange a, IntegerRange b, int64_t gap, bool is_signed)
{
   return a.max + gap <= b.min && (is_signed || a.min >= 0);
}

} // namespace

void BranchBounds::learn(const Instr& condition, bool truth, BlockId arm)
{
   // A relaxed comparison may come to see only 16 bits.
   if (!is_order(condition.op) || shader_[condition.source(0)].bit_size != 32 ||
       condition.flags.has(Flag::Relaxed))
      return;
   here_ = arm;
   // Either low < high, or low <= high.
   const bool is_strict = truth == (condition.op == Op::ilt || condition.op == Op::ult);
   const Value low = condition.source(!is_strict);
   const Value high = condition.source(is_strict);
   const IntegerRange limit = range_of(high);
   if (is_signed(condition.op)) {
      add(high, {arm, range_of(low).min + is_strict, INT32_MAX});
      Bound bound{arm, INT32_MIN, limit.max - is_strict};
      bound.min = start_of_counter(low, bound).value_or(INT32_MIN);
      add(low, bound);
   } else {
      const Value above = is_strict ? high : Value{};
      add(low, limit.min >= 0 ? Bound{arm, 0, limit.max - is_strict, above}
                              : Bound{arm, INT32_MIN, INT32_MAX, above});
   }
}

std::optional<bool> BranchBounds::decide(const Instr& instr)
{
   const Op op = instr.op;
   if (lists_.empty() || !(is_order(op) || is_extreme(op)) ||
       shader_[instr.source(0)].bit_size != 32)
      return std::nullopt;
   here_ = instr.block;
   for (const bool i : {false, true}) {
      if (op == Op::umin && is_within_length(instr.source(i), instr.source(!i)))
         return i;
   }
   const IntegerRange a = range_of(instr.source(0));
   const IntegerRange b = range_of(instr.source(1));
   const bool first_is_lower = is_below(a, b, is_order(op), is_signed(op));
   if (!first_is_lower && !is_below(b, a, 0, is_signed(op)))
      return std::nullopt;
   return first_is_lower == (op == Op::ilt || op == Op::ult || op == Op::imax || op == Op::umax);
}

IntegerRange BranchBounds::tighten(Value value, IntegerRange range) const
{
   for (const Bound& bound : bounds_of(value)) {
      if (holds_here(bound))
         range = {std::max(range.min, bound.min), std::min(range.max, bound.max), range.bits};
   }
   return range;
}

std::span<const BranchBounds::Bound> BranchBounds::bounds_of(Value value) const
{
   if (!list_of_.has(value) || !list_of_[value])
      return {};
   return lists_[list_of_[value] - 1];
}

bool BranchBounds::holds_here(const Bound& bound) const
{
   return bound.arm && dominance_.dominates(bound.arm, here_);
}

/// Whether `last` is a length less one, and the index is known to be below that length.
bool BranchBounds::is_within_length(Value index, Value last) const
{
   const Instr& sum = shader_[last];
   return sum.op == Op::iadd && shader_.as_constant(sum.source(1)) == UINT32_MAX &&
          std::ranges::any_of(bounds_of(index), [&](const Bound& bound) {
             return bound.above == sum.source(0) && holds_here(bound);
          });
}

/// The least start of a phi that only grows, and only where `bound` keeps it from wrapping.
std::optional<int64_t> BranchBounds::start_of_counter(Value value, Bound bound) const
{
   const Instr& phi = shader_[value];
   if (phi.op != Op::phi || phi.num_sources != 2)
      return std::nullopt;
   const Instr& next = shader_[phi.source(1)];
   if (next.op != Op::iadd || next.source(0) != value || next.flags.has(Flag::Relaxed) ||
       !dominance_.dominates(bound.arm, next.block))
      return std::nullopt;
   const IntegerRange step = integer_range(shader_, next.source(1));
   if (step.min < 0 || bound.max + step.max > INT32_MAX)
      return std::nullopt;
   return integer_range(shader_, phi.source(0)).min;
}

void BranchBounds::add(Value value, Bound bound)
{
   // An undef need not be the same at two uses.
   if (shader_[value].is_constant() || shader_[value].op == Op::undef)
      return;
   if (!list_of_.at_or_grow(value)) {
      lists_.emplace_back();
      list_of_[value] = lists_.size();
   }
   auto& list = lists_[list_of_[value] - 1];
   std::shift_right(list.begin(), list.end(), 1);
   list[0] = bound;
}

} // namespace halfpipe::nir
