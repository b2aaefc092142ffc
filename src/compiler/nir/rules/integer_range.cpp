#include "compiler/nir/rules/ranges.h"
#include "util/bits.h"

#include <algorithm>
#include <cmath>

namespace halfpipe::nir {
namespace {

constexpr unsigned max_depth = 5;
constexpr int64_t max_fixed_coordinate = 1 << 20; // 16 bits of pixels, in sixteenths.

class Search {
public:
   Search(const Shader& shader, Value value, unsigned depth, const LocalBounds* bounds)
      : shader_(shader), value_(value), instr_(shader[value]), size_(instr_.bit_size),
        depth_(depth), bounds_(bounds)
   {
   }

   IntegerRange range() const
   {
      const IntegerRange general = of_instr();
      if (!bounds_)
         return general;
      const IntegerRange local = bounds_->tighten(value_, general);
      return local.min <= local.max ? between(local.min, local.max, local.bits) : general;
   }

private:
   IntegerRange of_instr() const
   {
      if (instr_.is_constant()) {
         const int64_t value = sign_extend(instr_.bits(), size_);
         return {value, value, instr_.bits()};
      }
      if (!instr_.is_alu())
         return of_intrinsic();
      if (depth_ == max_depth)
         return anything();
      // Up to 32 bits, no sum or product of bounds overflows an int64_t.
      return instr_.is(Trait::Conversion) ? of_conversion() : size_ > 32 ? anything() : of_alu();
   }

   IntegerRange source(unsigned i) const
   {
      return Search(shader_, instr_.source(i), depth_ + 1, bounds_).range();
   }

   int64_t largest() const { return static_cast<int64_t>(bit_mask(size_ - 1)); }
   IntegerRange anything() const { return {~largest(), largest(), bit_mask(size_)}; }

   /// For a result that lies between these unless it wraps. Each bound tightens the other.
   IntegerRange between(int64_t min, int64_t max, uint64_t bits = ~uint64_t{0}) const
   {
      IntegerRange range{min, max, bits & bit_mask(size_)};
      if (!range.is_within(largest()))
         range = {~largest(), largest(), range.bits};
      if (range.min >= 0)
         range.bits &= bit_mask(std::bit_width(static_cast<uint64_t>(range.max)));
      if (const auto top = static_cast<uint64_t>(largest()); range.bits <= top)
         range = {std::max<int64_t>(range.min, 0),
                  std::clamp<int64_t>(range.max, 0, static_cast<int64_t>(range.bits)), range.bits};
      return range;
   }

   IntegerRange with_bits(uint64_t bits) const { return between(~largest(), largest(), bits); }
   IntegerRange up_to(uint64_t max, uint64_t bits = ~uint64_t{0}) const
   {
      return between(0, static_cast<int64_t>(max), bits);
   }

   static uint64_t multiples_of(unsigned shift) { return ~bit_mask(shift); }
   static unsigned low_zeros(IntegerRange x) { return std::countr_zero(x.bits); }

   IntegerRange of_intrinsic() const
   {
      const Limits& limits = shader_.options.target.limits;
      const auto& group = shader_.info.workgroup_size;
      const auto below = [&](int64_t count) {
         return up_to((count ? count : limits.max_workgroup_invocations) - 1);
      };
      switch (instr_.op) {
      case Op::load_local_invocation_id: return below(group[instr_.component() % group.size()]);
      case Op::load_local_invocation_index: return below(int64_t{group[0]} * group[1] * group[2]);
      case Op::load_workgroup_id:
      case Op::load_workgroup_id_from_zero:
      case Op::load_base_workgroup:
      case Op::load_num_workgroups:
         return shader_.info.is_kernel ? anything() : up_to(limits.max_workgroups);
      case Op::load_workgroup_size: return up_to(limits.max_workgroup_invocations);
      case Op::load_subgroup_invocation: return below(limits.max_subgroup_size);
      case Op::load_frag_coord_fixed: return below(max_fixed_coordinate);
      default: return anything();
      }
   }

   /// Nothing is assumed of a float that does not fit.
   IntegerRange of_float() const
   {
      const FloatRange x = float_range(shader_, instr_.source(0), depth_ + 1);
      const double limit = std::ldexp(1.0, static_cast<int>(size_) - 1);
      const double lowest = instr_.info().result.base == BaseType::Int ? -limit : 0;
      if (x.may_be_nan || x.min < lowest || x.max >= limit || instr_.flags.has(Flag::Relaxed))
         return anything();
      return between(static_cast<int64_t>(x.min), static_cast<int64_t>(x.max));
   }

   IntegerRange of_conversion() const
   {
      const BaseType from = instr_.info().sources[0].base;
      if (instr_.info().result.base == BaseType::Float || instr_.is(Trait::MayNarrow))
         return anything();
      if (from == BaseType::Bool)
         return up_to(1);
      if (from == BaseType::Float)
         return of_float();
      const IntegerRange a = source(0);
      if (a.min >= 0)
         return between(a.min, a.max, a.bits);
      return from == BaseType::Int ? between(a.min, a.max, multiples_of(low_zeros(a)))
                                   : with_bits(a.bits);
   }

   IntegerRange product(IntegerRange a, IntegerRange b) const
   {
      const auto [min, max] =
         std::minmax({a.min * b.min, a.min * b.max, a.max * b.min, a.max * b.max});
      return between(min, max, multiples_of(low_zeros(a) + low_zeros(b)));
   }

   IntegerRange of_shift() const
   {
      const IntegerRange a = source(0);
      const std::optional<uint64_t> count = shader_.as_constant(instr_.source(1));
      const unsigned by = count.value_or(0) & (size_ - 1);
      if (instr_.op == Op::ushr)
         return up_to(a.unsigned_max() >> by, count ? a.bits >> by : ~uint64_t{0});
      if (instr_.op == Op::ishr)
         return between(std::min<int64_t>(a.min >> by, 0), std::max<int64_t>(a.max >> by, 0));
      return count ? between(a.min << by, a.max << by, a.bits << by) : anything();
   }

   IntegerRange of_pair(IntegerRange a, IntegerRange b) const
   {
      const uint64_t either = a.bits | b.bits;
      const uint64_t aligned = multiples_of(std::countr_zero(either));
      switch (instr_.op) {
      case Op::iadd: return between(a.min + b.min, a.max + b.max, aligned);
      case Op::isub: return between(a.min - b.max, a.max - b.min, aligned);
      case Op::imul: return product(a, b);
      case Op::imul24:
         return a.is_within(0x7fffff) && b.is_within(0x7fffff) ? product(a, b) : anything();
      case Op::imin: return between(std::min(a.min, b.min), std::min(a.max, b.max), either);
      case Op::imax: return between(std::max(a.min, b.min), std::max(a.max, b.max), either);
      case Op::umin: return up_to(std::min(a.unsigned_max(), b.unsigned_max()), either);
      case Op::umax: return up_to(std::max(a.unsigned_max(), b.unsigned_max()), either);
      case Op::iand: return up_to(std::min(a.unsigned_max(), b.unsigned_max()), a.bits & b.bits);
      case Op::bcsel: return between(std::min(a.min, b.min), std::max(a.max, b.max), either);
      // A divisor of zero gives any value.
      case Op::udiv: return b.min > 0 ? up_to(a.unsigned_max() / b.min) : anything();
      case Op::umod: return b.min > 0 ? up_to(b.max - 1) : anything();
      case Op::imod: return b.min > 0 ? up_to(b.max - 1) : anything();
      case Op::irem: return b.min > 0 ? between(1 - b.max, b.max - 1) : anything();
      default: return with_bits(either);
      }
   }

   IntegerRange of_alu() const
   {
      switch (instr_.op) {
      case Op::iadd:
      case Op::isub:
      case Op::imul:
      case Op::imul24:
      case Op::imin:
      case Op::imax:
      case Op::umin:
      case Op::umax:
      case Op::iand:
      case Op::ior:
      case Op::ixor:
      case Op::udiv:
      case Op::umod:
      case Op::imod:
      case Op::irem: return of_pair(source(0), source(1));
      case Op::bcsel: return of_pair(source(1), source(2));
      case Op::ishl:
      case Op::ishr:
      case Op::ushr: return of_shift();
      case Op::ineg:
      case Op::iabs: {
         const IntegerRange a = source(0);
         return instr_.op == Op::ineg ? between(-a.max, -a.min) : up_to(std::max(a.max, -a.min));
      }
      case Op::bit_count: return up_to(size_);
      default: return anything();
      }
   }

   const Shader& shader_;
   Value value_;
   const Instr& instr_;
   unsigned size_;
   unsigned depth_;
   const LocalBounds* bounds_; ///< May be null.
};

} // namespace

IntegerRange integer_range(const Shader& shader, Value value, unsigned depth)
{
   return Search(shader, value, depth, nullptr).range();
}

IntegerRange integer_range(const Shader& shader, Value value, const LocalBounds& bounds)
{
   return Search(shader, value, 0, &bounds).range();
}

} // namespace halfpipe::nir
