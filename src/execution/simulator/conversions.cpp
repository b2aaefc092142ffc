// cov (docs/adreno/semantics.md section 4): widen the source to 32 bits, change between integer and
// float, and narrow. Two roundings in a row give the same as one here: both go toward zero, or the
// first is exact for all that fits a half.

#include "execution/simulator/faults.h"
#include "execution/simulator/floats.h"
#include "execution/simulator/kernels.h"
#include "execution/simulator/opcodes.h"

#include <limits>

namespace halfpipe::sim {
namespace {

using isa::Round;
using isa::Type;

bool is_signed(Type type)
{
   return type == Type::S16 || type == Type::S32;
}

template <typename T>
Kernel saturating_truncation()
{
   return lanewise([](uint32_t bits) {
      constexpr double least = std::numeric_limits<T>::min();
      constexpr double greatest = std::numeric_limits<T>::max();
      const double x = F32::load(bits);
      const double within = x < least ? least : x > greatest ? greatest : x;
      return static_cast<uint32_t>(static_cast<T>(x != x ? 0 : within));
   });
}

Kernel float_to_integer(Type to)
{
   switch (to) {
   case Type::U16: return saturating_truncation<uint16_t>();
   case Type::S16: return saturating_truncation<int16_t>();
   case Type::U32: return saturating_truncation<uint32_t>();
   default: return saturating_truncation<int32_t>();
   }
}

template <typename T>
Kernel integer_to_float(Round round)
{
   if (round == Round::Even)
      return lanewise([](uint32_t a) { return std::bit_cast<uint32_t>(float(T(a))); });
   return lanewise([](uint32_t a) {
      // A double holds the integer exactly, and has 29 bits more than a float.
      const uint64_t truncated = std::bit_cast<uint64_t>(double(T(a))) & ~bit_mask(29);
      return std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(truncated)));
   });
}

Kernel widening(Type from)
{
   switch (from) {
   case Type::F16: return lanewise([](uint32_t a) { return widen_float(a); });
   case Type::S16: return lanewise([](uint32_t a) { return uint32_t(int16_t(a)); });
   case Type::U8: return lanewise([](uint32_t a) { return uint32_t(sign_extend(a, 8)); });
   default: return nullptr;
   }
}

Kernel narrowing(Type to, Round round)
{
   if (to == Type::U8)
      return lanewise([](uint32_t a) { return a & 0xff; });
   if (to != Type::F16)
      return nullptr;
   if (round == Round::Even)
      return lanewise([](uint32_t a) { return F16::store(std::bit_cast<float>(a)); });
   return lanewise([](uint32_t a) { return narrow_float(a); });
}

void check(Type from, Type to, Round round)
{
   if (from == Type::U8_32 || to == Type::U8_32)
      illegal("the meaning of type u8_32 is unknown");
   if (round != Round::Default && (round != Round::Even || !is_float(to)))
      illegal("the meaning of this rounding mode is unknown");
   if ((from == Type::U8 && is_float(to)) || (is_float(from) && to == Type::U8))
      illegal("cov does not convert between 8 bits and float (erratum 4)");
   if (from == Type::U8 && to != from && !is_signed(to))
      illegal("cov does not zero-extend 8 bits (erratum 4)");
}

} // namespace

KernelChain conversion_kernels(Type from, Type to, Round round)
{
   check(from, to, round);
   KernelChain chain;
   if (from == to)
      return chain;

   if (const Kernel widen = widening(from))
      chain.push_back(widen);
   if (is_float(from) && !is_float(to))
      chain.push_back(float_to_integer(to));
   if (!is_float(from) && is_float(to)) {
      chain.push_back(is_signed(from) ? integer_to_float<int32_t>(round)
                                      : integer_to_float<uint32_t>(round));
   }
   if (const Kernel narrow = narrowing(to, round))
      chain.push_back(narrow);
   return chain;
}

} // namespace halfpipe::sim
