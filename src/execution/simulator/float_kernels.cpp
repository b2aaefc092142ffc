// Float arithmetic and the special functions (docs/adreno/semantics.md sections 3 and 5).

#include "execution/simulator/floats.h"
#include "execution/simulator/kernels.h"
#include "util/half.h"

#include <cmath>

namespace halfpipe::sim {
namespace {

using enum isa::Opcode;

/// Unlike std::nearbyint, this vectorises on every host: from 2^23 up, floats are integers.
float round_to_even(float x)
{
   constexpr float all_integers = 0x1p23f;
   const float magnitude = std::fabs(x);
   const float rounded = magnitude + all_integers - all_integers;
   return std::copysign(magnitude < all_integers ? rounded : magnitude, x);
}

float round_down(float x)
{
   const float nearest = round_to_even(x);
   return std::copysign(nearest - (nearest > x ? 1.0f : 0.0f), x);
}

float sign_of(float x)
{
   const float unit = x == 0 ? x : std::copysign(1.0f, x);
   return x != x ? 0.0f : unit;
}

/// A NaN gives way to the other source, and -0 is less than +0.
float minimum(float a, float b)
{
   const float tie = std::bit_cast<float>(std::bit_cast<uint32_t>(a) | std::bit_cast<uint32_t>(b));
   const float less = ((a < b) | (b != b)) ? a : b;
   return a == b ? tie : less;
}

template <typename Format, typename Function>
Kernel unary(Function)
{
   return lanewise([](uint32_t a) { return Format::store(Function{}(Format::load(a))); });
}

template <typename Format, typename Function>
Kernel binary(Function)
{
   return lanewise([](uint32_t a, uint32_t b) {
      return Format::store(Function{}(Format::load(a), Format::load(b)));
   });
}

/// The hardware's exact bits are unknown, so the value is computed in double and rounded once.
template <typename Format, typename Function>
Kernel special(Function)
{
   return lanewise([](uint32_t a) {
      const double exact = Function{}(Format::load(a));
      if constexpr (std::is_same_v<Format, F16>)
         return F16::flushed(to_half(exact));
      else
         return F32::store(static_cast<float>(exact));
   });
}

template <typename Format>
Kernel special_function(isa::Opcode opcode)
{
   constexpr bool half = std::is_same_v<Format, F16>;
   constexpr isa::Opcode own_rsq = half ? hrsq : rsq;
   constexpr isa::Opcode own_log2 = half ? hlog2 : isa::Opcode::log2;
   constexpr isa::Opcode own_exp2 = half ? hexp2 : isa::Opcode::exp2;
   switch (opcode) {
   case rcp: return special<Format>([](double x) { return 1 / x; });
   case isa::Opcode::sqrt: return special<Format>([](double x) { return std::sqrt(x); });
   case isa::Opcode::sin: return special<Format>([](double x) { return std::sin(x); });
   case isa::Opcode::cos: return special<Format>([](double x) { return std::cos(x); });
   case own_rsq: return special<Format>([](double x) { return 1 / std::sqrt(x); });
   case own_log2: return special<Format>([](double x) { return std::log2(x); });
   case own_exp2: return special<Format>([](double x) { return std::exp2(x); });
   default: return nullptr;
   }
}

template <typename Format>
Kernel kernel_for(const isa::Instruction& in)
{
   switch (in.opcode) {
   case add_f: return binary<Format>([](float a, float b) { return a + b; });
   case mul_f: return binary<Format>([](float a, float b) { return a * b; });
   case min_f: return binary<Format>([](float a, float b) { return minimum(a, b); });
   case max_f: return binary<Format>([](float a, float b) { return -minimum(-a, -b); });
   case absneg_f: return unary<Format>([](float a) { return a; });
   case sign_f: return unary<Format>([](float a) { return sign_of(a); });
   case floor_f: return unary<Format>([](float a) { return round_down(a); });
   case ceil_f: return unary<Format>([](float a) { return -round_down(-a); });
   case trunc_f:
      return unary<Format>([](float a) { return std::copysign(round_down(std::fabs(a)), a); });
   case rndne_f: return unary<Format>([](float a) { return round_to_even(a); });
   case cmps_f: return comparison(in.condition, [](uint32_t a) { return Format::load(a); });
   case mad_f16:
   case mad_f32:
      // Not fused: the product is rounded and flushed first.
      return lanewise([](uint32_t a, uint32_t b, uint32_t c) {
         const uint32_t product = Format::store(Format::load(a) * Format::load(b));
         return Format::store(Format::load(product) + Format::load(c));
      });
   default: return special_function<Format>(in.opcode);
   }
}

} // namespace

Kernel float_kernel(const isa::Instruction& in, bool half)
{
   return half ? kernel_for<F16>(in) : kernel_for<F32>(in);
}

Kernel saturate_kernel(bool half)
{
   const auto clamp = [](float x) { return x > 0 ? (x < 1 ? x : 1.0f) : 0.0f; };
   return half ? unary<F16>(clamp) : unary<F32>(clamp);
}

} // namespace halfpipe::sim
