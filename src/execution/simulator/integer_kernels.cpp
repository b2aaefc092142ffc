// Integer and bit arithmetic (docs/adreno/semantics.md section 5).

#include "execution/simulator/kernels.h"

#include <limits>

namespace halfpipe::sim {
namespace {

using enum isa::Opcode;
using Word = uint32_t;

template <typename T>
Word clamped(int64_t value)
{
   return std::clamp<int64_t>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
}

/// T matters only for (sat) and (ei), which work on the whole sum.
template <typename T>
Kernel add(const isa::Instruction& in)
{
   if (in.ei)
      return lanewise([](Word a, Word b) { return Word((int64_t{T(a)} + T(b)) >> 1); });
   if (in.sat)
      return lanewise([](Word a, Word b) { return clamped<T>(int64_t{T(a)} + T(b)); });
   return lanewise([](Word a, Word b) { return a + b; });
}

template <typename T>
Kernel subtract(const isa::Instruction& in)
{
   if (in.sat)
      return lanewise([](Word a, Word b) { return clamped<T>(int64_t{T(a)} - T(b)); });
   return lanewise([](Word a, Word b) { return a - b; });
}

template <typename S>
Kernel abs_and_negate(const isa::Operand& source)
{
   if (source.abs && source.neg)
      return lanewise([](Word a) { return S(a) < 0 ? a : -a; });
   if (source.abs)
      return lanewise([](Word a) { return S(a) < 0 ? -a : a; });
   return source.neg ? lanewise([](Word a) { return -a; }) : lanewise([](Word a) { return a; });
}

Word reverse_bits(Word a)
{
   a = (a >> 1 & 0x55555555) | (a & 0x55555555) << 1;
   a = (a >> 2 & 0x33333333) | (a & 0x33333333) << 2;
   a = (a >> 4 & 0x0f0f0f0f) | (a & 0x0f0f0f0f) << 4;
   a = (a >> 8 & 0x00ff00ff) | (a & 0x00ff00ff) << 8;
   return std::rotl(a, 16);
}

template <typename U>
Word leading_zeros(U a)
{
   return a ? std::countl_zero(a) : -1;
}

/// The low 24 bits as a signed number; a half has fewer.
template <typename S>
Word signed_24(Word a)
{
   return static_cast<int32_t>(Word(S(a)) << 8) >> 8;
}

/// `Count` products of bytes from byte `First`. Those of `a` are of type A, and those of `b` of B.
template <typename A, typename B, unsigned First, unsigned Count>
int64_t dot_product(Word a, Word b)
{
   int32_t sum = 0;
   for (unsigned i = First; i < First + Count; ++i)
      sum += A(a >> 8 * i) * B(b >> 8 * i);
   return sum;
}

/// The sum is signed if the bytes of the first source are.
template <typename A, typename B, unsigned First, unsigned Count>
Kernel dot_accumulate(bool saturates)
{
   using Sum = std::conditional_t<std::is_signed_v<A>, int32_t, uint32_t>;
   if (saturates) {
      return lanewise([](Word a, Word b, Word c) {
         return clamped<Sum>(dot_product<A, B, First, Count>(a, b) + Sum(c));
      });
   }
   return lanewise(
      [](Word a, Word b, Word c) { return Word(dot_product<A, B, First, Count>(a, b) + c); });
}

template <typename B, unsigned First, unsigned Count>
Kernel dot_kernel(const isa::Instruction& in)
{
   return in.mixed ? dot_accumulate<int8_t, B, First, Count>(in.sat)
                   : dot_accumulate<uint8_t, B, First, Count>(in.sat);
}

/// `count` ones, shifted left. Past the width the result is not known, so it is no useful mask.
template <Word Bits>
Word shifted_mask(Word count, Word shift)
{
   constexpr Word noise = 0xa5a5a5a5;
   return count < Bits && shift < Bits ? ((1U << count) - 1) << shift : noise;
}

/// Opcodes whose low 16 bits come out right whatever the width.
Kernel any_width(const isa::Instruction& in)
{
   switch (in.opcode) {
   case and_b: return lanewise([](Word a, Word b) { return a & b; });
   case or_b: return lanewise([](Word a, Word b) { return a | b; });
   case xor_b: return lanewise([](Word a, Word b) { return a ^ b; });
   case not_b: return lanewise([](Word a) { return ~a; });
   case andg: return lanewise([](Word a, Word b, Word c) { return (b & a) | c; });
   case min_u: return lanewise([](Word a, Word b) { return a < b ? a : b; });
   case max_u: return lanewise([](Word a, Word b) { return a > b ? a : b; });
   case mull_u: return lanewise([](Word a, Word b) { return (a & 0xffff) * (b & 0xffff); });
   case mul_u24: return lanewise([](Word a, Word b) { return (a & 0xffffff) * (b & 0xffffff); });
   case sel_b16:
   case sel_b32: return lanewise([](Word a, Word b, Word c) { return b ? a : c; });
   case sad_s16:
   case sad_s32:
      if (in.src[1].neg)
         return lanewise([](Word a, Word b, Word c) { return a - b + c; });
      return lanewise([](Word a, Word b, Word c) { return a + b + c; });
   default: return nullptr;
   }
}

Kernel full_only(const isa::Instruction& in)
{
   switch (in.opcode) {
   case bfrev_b: return lanewise([](Word a) { return reverse_bits(a); });
   case madsh_m16:
      return lanewise([](Word a, Word b, Word c) { return ((a & 0xffff) * (b >> 16) << 16) + c; });
   case mad_s24:
      return lanewise(
         [](Word a, Word b, Word c) { return signed_24<int32_t>(a) * signed_24<int32_t>(b) + c; });
   // In dp2acc, .high chooses the upper two bytes. In dp4acc, it makes those of b signed.
   case dp2acc: return in.high ? dot_kernel<uint8_t, 2, 2>(in) : dot_kernel<uint8_t, 0, 2>(in);
   case dp4acc: return in.high ? dot_kernel<int8_t, 0, 4>(in) : dot_kernel<uint8_t, 0, 4>(in);
   default: return nullptr;
   }
}

template <typename U>
Kernel by_width(const isa::Instruction& in)
{
   using S = std::make_signed_t<U>;
   static constexpr Word bits = 8 * sizeof(U);
   switch (in.opcode) {
   case add_u: return add<U>(in);
   case add_s: return add<S>(in);
   case sub_u: return subtract<U>(in);
   case sub_s: return subtract<S>(in);
   case min_s: return lanewise([](Word a, Word b) { return S(a) < S(b) ? a : b; });
   case max_s: return lanewise([](Word a, Word b) { return S(a) > S(b) ? a : b; });
   case absneg_s: return abs_and_negate<S>(in.src[0]);
   case cmps_u: return comparison(in.condition, [](Word a) { return a; });
   case cmps_s: return comparison(in.condition, [](Word a) { return S(a); });
   case shl_b: return lanewise([](Word a, Word b) { return a << b % bits; });
   case shr_b: return lanewise([](Word a, Word b) { return a >> b % bits; });
   case ashr_b: return lanewise([](Word a, Word b) { return Word(S(a) >> b % bits); });
   case shrm: return lanewise([](Word a, Word b, Word c) { return (b >> a % bits) & c; });
   case shlm: return lanewise([](Word a, Word b, Word c) { return (b << a % bits) & c; });
   case shrg: return lanewise([](Word a, Word b, Word c) { return (b >> a % bits) | c; });
   case shlg: return lanewise([](Word a, Word b, Word c) { return (b << a % bits) | c; });
   case mul_s24: return lanewise([](Word a, Word b) { return signed_24<S>(a) * signed_24<S>(b); });
   case getbit_b: return lanewise([](Word a, Word b) { return a >> b % bits & 1; });
   case mgen_b: return lanewise([](Word a, Word b) { return shifted_mask<bits>(a, b); });
   case clz_b: return lanewise([](Word a) { return leading_zeros<U>(a); });
   case clz_s: return lanewise([](Word a) { return leading_zeros<U>(S(a) < 0 ? ~a : a); });
   default: return any_width(in);
   }
}

} // namespace

Kernel integer_kernel(const isa::Instruction& in, bool half)
{
   if (half && in.opcode == cbits_b)
      return lanewise([](Word a) { return Word(std::popcount(a)); });
   if (half)
      return by_width<uint16_t>(in);
   const Kernel kernel = full_only(in);
   return kernel ? kernel : by_width<uint32_t>(in);
}

} // namespace halfpipe::sim
