#include "compiler/nir/rules/tests/theory.h"

#include "compiler/nir/evaluate.h"
#include "compiler/nir/tests/exact.h"
#include "util/bits.h"

#include <cmath>

namespace halfpipe::nir::rules {
namespace {

using z3::expr;
using z3::ite;

unsigned size_of(const expr& bits)
{
   return bits.get_sort().bv_size();
}

expr like(const expr& bits, uint64_t value)
{
   return bits.ctx().bv_val(value & bit_mask(size_of(bits)), size_of(bits));
}

expr flag(const expr& condition)
{
   return ite(condition, condition.ctx().bv_val(1, 1), condition.ctx().bv_val(0, 1));
}

expr resize(const expr& x, unsigned size, bool is_signed = false)
{
   if (size <= size_of(x))
      return x.extract(size - 1, 0);
   return is_signed ? z3::sext(x, size - size_of(x)) : z3::zext(x, size - size_of(x));
}

/// Where the highest or the lowest one is, or -1.
expr find_bit(const expr& x, bool highest)
{
   expr found = like(x, -1);
   for (unsigned i = 0; i < size_of(x); ++i) {
      const unsigned bit = highest ? i : size_of(x) - 1 - i;
      found = ite(x.extract(bit, bit) == 1, like(x, bit), found);
   }
   return found;
}

std::optional<expr> translate_bits(Op op, std::span<const expr> s)
{
   const expr& a = s[0];
   const expr& b = s[s.size() > 1];
   const unsigned size = size_of(a);
   const auto count = [&](const expr& x) { return x & like(x, size - 1); };
   const auto mask = [&](const expr& bits) { return ~z3::shl(like(a, -1), bits); };
   const auto leading = [&](const expr& x) {
      return ite(x == 0, like(x, -1), like(x, size - 1) - find_bit(x, true));
   };
   switch (op) {
   case Op::inot: return ~a;
   case Op::iand: return a & b;
   case Op::ior: return a | b;
   case Op::ixor: return a ^ b;
   case Op::bcsel: return ite(a == 1, b, s[2]);
   case Op::ishl: return z3::shl(a, count(b));
   case Op::ishr: return z3::ashr(a, count(b));
   case Op::ushr: return z3::lshr(a, count(b));
   case Op::bit_count:
   case Op::bitfield_reverse: {
      expr result = like(a, 0);
      for (unsigned i = 0; i < size; ++i)
         result =
            (op == Op::bit_count ? result : z3::shl(result, 1)) + resize(a.extract(i, i), size);
      return result;
   }
   case Op::find_lsb: return find_bit(a, false);
   case Op::ufind_msb: return find_bit(a, true);
   case Op::ifind_msb: return find_bit(ite(a < 0, ~a, a), true);
   case Op::uclz_adreno: return leading(a);
   case Op::iclz_adreno: return leading(ite(a < 0, ~a, a));
   case Op::ubitfield_extract: return z3::lshr(a, count(b)) & mask(s[2]);
   case Op::ibitfield_extract: {
      const expr field = z3::lshr(a, count(b)) & mask(s[2]);
      return ite(z3::lshr(field, s[2] - 1) == 1, field | ~mask(s[2]), field);
   }
   case Op::bitfield_insert: {
      const expr field = z3::shl(mask(s[3]), count(s[2]));
      return (a & ~field) | (z3::shl(b, count(s[2])) & field);
   }
   case Op::pack_32_2x16:
   case Op::pack_64_2x32: return z3::concat(b, a);
   case Op::unpack_32_2x16_x:
   case Op::unpack_64_2x32_x: return a.extract(size / 2 - 1, 0);
   case Op::unpack_32_2x16_y:
   case Op::unpack_64_2x32_y: return a.extract(size - 1, size / 2);
   default: return std::nullopt;
   }
}

std::optional<expr> translate_integer(const Instr& alu, std::span<const expr> s)
{
   const expr& a = s[0];
   const expr& b = s[s.size() > 1];
   const unsigned size = size_of(a);
   const bool is_signed = alu.info().sources[0].base == BaseType::Int;
   const auto wide = [&](const expr& x) { return resize(x, 2 * size, is_signed); };
   const auto low = [&](const expr& x, unsigned bits, bool sign) {
      return resize(resize(x, bits), size, sign);
   };
   const auto saturated = [&](const expr& x) {
      const expr largest = wide(like(a, bit_mask(size - is_signed)));
      const expr smallest = is_signed ? ~largest : like(x, 0);
      return resize(ite(x > largest, largest, ite(x < smallest, smallest, x)), size);
   };
   const auto dot = [&](bool signed_a, bool signed_b) {
      expr sum = s[2];
      for (const int shift : {0, 8, 16, 24})
         sum = sum + low(z3::lshr(a, shift), 8, signed_a) * low(z3::lshr(b, shift), 8, signed_b);
      return sum;
   };
   const auto less = [&] { return is_signed ? a < b : z3::ult(a, b); };
   const auto unless_by_zero = [&](const expr& x) { return ite(b == 0, b, x); };
   if (alu.is(Trait::Conversion))
      return resize(a, alu.bit_size, is_signed);
   switch (alu.op) {
   case Op::ineg: return -a;
   case Op::iabs: return ite(a < 0, -a, a);
   case Op::isign: return ite(a < 0, like(a, -1), resize(flag(a != 0), size));
   case Op::iadd: return a + b;
   case Op::isub: return a - b;
   case Op::imul: return a * b;
   case Op::imul_high:
   case Op::umul_high: return (wide(a) * wide(b)).extract(2 * size - 1, size);
   case Op::imul24: return low(a, 24, true) * low(b, 24, true);
   case Op::umul24: return low(a, 24, false) * low(b, 24, false);
   case Op::umul_low_adreno: return low(a, 16, false) * low(b, 16, false);
   case Op::imadsh_adreno: return z3::shl(low(a, 16, false) * z3::lshr(b, 16), 16) + s[2];
   case Op::udot_4x8: return dot(false, false);
   case Op::sudot_4x8: return dot(true, false);
   case Op::sdot_4x8: return dot(true, true);
   case Op::udiv: return unless_by_zero(z3::udiv(a, b));
   case Op::umod: return unless_by_zero(z3::urem(a, b));
   case Op::idiv: return unless_by_zero(a / b);
   case Op::irem: return unless_by_zero(z3::srem(a, b));
   case Op::imod: return unless_by_zero(z3::smod(a, b));
   case Op::imin:
   case Op::umin: return ite(less(), a, b);
   case Op::imax:
   case Op::umax: return ite(less(), b, a);
   case Op::iadd_sat:
   case Op::uadd_sat: return saturated(wide(a) + wide(b));
   case Op::isub_sat:
   case Op::usub_sat: return saturated(wide(a) - wide(b));
   case Op::ihadd:
   case Op::uhadd: return (wide(a) + wide(b)).extract(size, 1);
   case Op::ilt:
   case Op::ult: return flag(less());
   case Op::ige:
   case Op::uge: return flag(!less());
   case Op::ieq: return flag(a == b);
   case Op::ine: return flag(a != b);
   default: return translate_bits(alu.op, s);
   }
}

class Floats {
public:
   Floats(z3::context& context, FloatMode mode) : z3_(context), mode_(mode) {}

   std::optional<expr> translate(const Instr& alu, std::span<const expr> s) const
   {
      if (alu.is(Trait::Conversion))
         return convert(alu, s[0]);
      const auto x = [&](unsigned i) { return read(s[i]); };
      switch (alu.op) {
      case Op::flt: return flag(x(0) < x(1));
      case Op::fge: return flag(x(0) >= x(1));
      case Op::feq: return flag(z3::fp_eq(x(0), x(1)));
      case Op::fneu: return flag(!z3::fp_eq(x(0), x(1)));
      case Op::fneg: return write(-x(0));
      case Op::fabs: return write(z3::abs(x(0)));
      case Op::fsat: {
         const expr zero = number(0, alu.bit_size);
         return write(ite(x(0) > zero, smaller(x(0), number(1, alu.bit_size)), zero));
      }
      case Op::ffloor: return write(to_integer(x(0), Rounding::Down));
      case Op::fceil: return write(to_integer(x(0), Rounding::Up));
      case Op::ftrunc: return write(to_integer(x(0), Rounding::TowardZero));
      case Op::fround_even: return write(to_integer(x(0), Rounding::NearestEven));
      case Op::ffract: return write(add(x(0), -to_integer(x(0), Rounding::Down)));
      case Op::fadd: return write(add(x(0), x(1)));
      case Op::fmul: return write(multiply(x(0), x(1)));
      case Op::fmin: return write(smaller(x(0), x(1)));
      case Op::fmax: return write(-smaller(-x(0), -x(1)));
      case Op::fmad:
         if (!mode_.fused)
            return write(add(read(write(multiply(x(0), x(1)))), x(2)));
         return std::nullopt;
      default: return std::nullopt;
      }
   }

private:
   expr wrap(Z3_ast term) const { return z3::to_expr(z3_, term); }

   z3::sort sort(unsigned size) const
   {
      const unsigned exponent = size == 16 ? 5 : size == 32 ? 8 : 11;
      return z3_.fpa_sort(exponent, size - exponent);
   }

   expr rounding(Rounding way) const
   {
      constexpr decltype(&Z3_mk_fpa_rne) makers[] = {Z3_mk_fpa_rne, Z3_mk_fpa_rtz, Z3_mk_fpa_rtp,
                                                     Z3_mk_fpa_rtn};
      return wrap(makers[static_cast<size_t>(way)](z3_));
   }

   expr from_bits(const expr& bits) const { return bits.mk_from_ieee_bv(sort(size_of(bits))); }
   expr number(double value, unsigned size) const
   {
      return from_bits(z3_.bv_val(float_bits(value, size), size));
   }

   expr flush(const expr& bits) const
   {
      const unsigned size = size_of(bits);
      if (size == 64 || !(size == 16 ? mode_.flush_16 : mode_.flush_32))
         return bits;
      const expr sign = bits & like(bits, ~bit_mask(size - 1));
      return ite((bits & like(bits, float_bits(INFINITY, size))) == 0, sign, bits);
   }

   expr read(const expr& bits) const { return from_bits(flush(bits)); }
   expr write(const expr& x) const
   {
      const expr bits = x.mk_to_ieee_bv();
      return ite(x.mk_is_nan(), like(bits, float_bits(NAN, size_of(bits))), flush(bits));
   }

   expr add(const expr& x, const expr& y) const
   {
      return wrap(Z3_mk_fpa_add(z3_, rounding(Rounding::NearestEven), x, y));
   }
   expr multiply(const expr& x, const expr& y) const
   {
      return wrap(Z3_mk_fpa_mul(z3_, rounding(Rounding::NearestEven), x, y));
   }
   expr to_integer(const expr& x, Rounding way) const
   {
      return wrap(Z3_mk_fpa_round_to_integral(z3_, rounding(way), x));
   }
   expr smaller(const expr& x, const expr& y) const
   {
      const expr is_negative = wrap(Z3_mk_fpa_is_negative(z3_, x));
      return ite(y.mk_is_nan() || x < y || (z3::fp_eq(x, y) && is_negative), x, y);
   }

   expr saturate(const expr& source, unsigned size, bool is_signed) const
   {
      const expr cut = rounding(Rounding::TowardZero);
      const expr x = read(source);
      const unsigned from = size_of(source);
      const double limit = std::ldexp(1, static_cast<int>(size - is_signed));
      const expr bits = wrap((is_signed ? Z3_mk_fpa_to_sbv : Z3_mk_fpa_to_ubv)(z3_, cut, x, size));
      const expr largest = like(bits, bit_mask(size - is_signed));
      const expr inside = ite(x <= number(is_signed ? -limit : 0, from), ~largest, bits);
      return ite(x.mk_is_nan(), like(bits, 0), ite(x >= number(limit, from), largest, inside));
   }

   expr convert(const Instr& alu, const expr& source) const
   {
      const BaseType from = alu.info().sources[0].base;
      const BaseType to = alu.info().result.base;
      if (to != BaseType::Float)
         return saturate(source, alu.bit_size, to == BaseType::Int);
      const expr way = rounding(rounding_of(alu.op, mode_));
      const z3::sort result = sort(alu.bit_size);
      if (from == BaseType::Float)
         return write(wrap(Z3_mk_fpa_to_fp_float(z3_, way, read(source), result)));
      if (from == BaseType::Bool)
         return write(ite(source == 1, number(1, alu.bit_size), number(0, alu.bit_size)));
      // By way of a format that holds the integer exactly, so that only the last step rounds.
      const expr exact =
         wrap((from == BaseType::Int ? Z3_mk_fpa_to_fp_signed : Z3_mk_fpa_to_fp_unsigned)(
            z3_, way, source, z3_.fpa_sort(11, std::max(size_of(source), 24U))));
      return write(wrap(Z3_mk_fpa_to_fp_float(z3_, way, exact, result)));
   }

   z3::context& z3_;
   FloatMode mode_;
};

} // namespace

std::optional<expr> translate(const Instr& alu, std::span<const expr> sources, FloatMode mode)
{
   const OpInfo& op = alu.info();
   if (op.result.base == BaseType::Float || op.sources[0].base == BaseType::Float)
      return Floats(sources[0].ctx(), mode).translate(alu, sources);
   return translate_integer(alu, sources);
}

} // namespace halfpipe::nir::rules
