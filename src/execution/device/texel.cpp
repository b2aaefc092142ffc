// Converts between stored texels and the 32-bit channels that shaders see. Each channel's bits are
// marked in the shadow separately, since the channels of a packed format share bytes.

#include "execution/device/format.h"
#include "execution/device/unorm_bytes.h"
#include "util/bits.h"
#include "util/half.h"

#include <cmath>

namespace halfpipe::device {
namespace {

constexpr int shared_mantissa_bits = 9;
constexpr int shared_exponent_bias = 15;
constexpr Channel shared_exponent_field = {27, 5};

uint32_t read_field(uint8_t* bytes, Channel channel)
{
   const unsigned shift = channel.offset % 8;
   const uint64_t word = Memory{bytes}.load(channel.offset / 8, (shift + channel.bits + 7) / 8);
   return word >> shift & bit_mask(channel.bits);
}

void write_field(uint8_t* bytes, Channel channel, uint32_t value)
{
   const unsigned shift = channel.offset % 8;
   const unsigned count = (shift + channel.bits + 7) / 8;
   const uint64_t mask = bit_mask(channel.bits) << shift;
   const Memory memory{bytes};
   const uint64_t others = memory.load(channel.offset / 8, count) & ~mask;
   memory.store(channel.offset / 8, count, others | (uint64_t{value} << shift & mask));
}

/// NaN becomes 0.
double clamped(double value, double low, double high)
{
   return value > low ? std::min(value, high) : value <= low ? low : 0;
}

uint32_t encode_unorm(double value, unsigned bits)
{
   return static_cast<uint32_t>(std::lrint(clamped(value, 0, 1) * bit_mask(bits)));
}

/// The 10- and 11-bit floats are halves without a sign and with fewer mantissa bits.
uint32_t encode_ufloat(float value, unsigned bits)
{
   const unsigned dropped = 15 - bits;
   if (std::isnan(value))
      return bit_mask(bits);
   if (value <= 0)
      return 0;
   const uint32_t below = to_half(value, Rounding::TowardZero) >> dropped;
   const uint32_t infinity = 0x7c00 >> dropped;
   if (below + 1 >= infinity)
      return below;
   const float tie = (half_to_float(below << dropped) + half_to_float((below + 1) << dropped)) / 2;
   return below + (value > tie || (value == tie && below % 2));
}

uint32_t decode(Channel channel, uint32_t field)
{
   const auto as_bits = [](float value) { return std::bit_cast<uint32_t>(value); };
   const double largest = bit_mask(channel.bits);
   const int32_t signed_field = sign_extend(field, channel.bits);
   switch (channel.encoding) {
   case Encoding::Unorm: return as_bits(field / largest);
   case Encoding::Snorm: return as_bits(std::max(signed_field / ((largest - 1) / 2), -1.0));
   case Encoding::Uscaled: return as_bits(field);
   case Encoding::Sscaled: return as_bits(signed_field);
   case Encoding::Uint: return field;
   case Encoding::Sint: return signed_field;
   case Encoding::Sfloat: return channel.bits == 32 ? field : as_bits(half_to_float(field));
   case Encoding::Ufloat: return as_bits(half_to_float(field << (15 - channel.bits)));
   case Encoding::Srgb: break;
   }
   return as_bits(srgb_to_linear(field / largest));
}

uint32_t encode(Channel channel, uint32_t bits)
{
   const float value = std::bit_cast<float>(bits);
   const int64_t largest = bit_mask(channel.bits);
   const int64_t top = largest / 2;
   switch (channel.encoding) {
   case Encoding::Unorm: return encode_unorm(value, channel.bits);
   case Encoding::Snorm: return std::lrint(clamped(value, -1, 1) * top);
   case Encoding::Uscaled: return std::lrint(clamped(value, 0, largest));
   case Encoding::Sscaled: return std::lrint(clamped(value, -top - 1, top));
   case Encoding::Uint: return std::min<int64_t>(bits, largest);
   case Encoding::Sint: return std::clamp<int64_t>(static_cast<int32_t>(bits), -top - 1, top);
   case Encoding::Sfloat: return channel.bits == 32 ? bits : to_half(value);
   case Encoding::Ufloat: return encode_ufloat(value, channel.bits);
   case Encoding::Srgb: break;
   }
   const double curved =
      value <= 0.0031308 ? 12.92 * value : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
   return encode_unorm(curved, channel.bits);
}

float shared_step(int exponent)
{
   return std::ldexp(1.0f, exponent - shared_exponent_bias - shared_mantissa_bits);
}

void pack_shared_exponent(const FormatInfo& format, const Texel& texel, Memory memory)
{
   constexpr int mantissa_limit = 1 << shared_mantissa_bits;
   std::array<double, 3> values{};
   for (unsigned c = 0; c < 3; ++c)
      values[c] = clamped(texel.as_float(c), 0, (mantissa_limit - 1) * shared_step(31));
   int exponent = 0;
   while (std::lround(std::ranges::max(values) / shared_step(exponent)) >= mantissa_limit)
      ++exponent;
   memory.store(0, 4, 0, texel.undefined & 7);
   write_field(memory.bytes, shared_exponent_field, exponent);
   for (unsigned c = 0; c < 3; ++c)
      write_field(memory.bytes, format.channels[c], std::lround(values[c] / shared_step(exponent)));
}

Texel unpack_unorm_bytes(const FormatInfo& format, Memory memory)
{
   const auto channel = [&](unsigned c) { return unorm_byte_channel(format, memory.bytes, c); };
   return Texel::from_floats({channel(0), channel(1), channel(2), channel(3)});
}

} // namespace

float srgb_to_linear(double value)
{
   return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

Texel unpack(const FormatInfo& format, Memory memory)
{
   assert(!format.is_compressed());
   if (is_four_unorm_bytes(format) && !memory.is_undefined(0, 4))
      return unpack_unorm_bytes(format, memory);
   Texel texel;
   texel.bits[3] = format.type == NumericType::Float ? std::bit_cast<uint32_t>(1.0f) : 1;
   for (unsigned c = 0; c < 4; ++c) {
      const Channel channel = format.channels[c];
      if (!channel.bits)
         continue;
      const uint32_t field = read_field(memory.bytes, channel);
      if (format.shared_exponent)
         texel.set_float(c, field * shared_step(read_field(memory.bytes, shared_exponent_field)));
      else
         texel.bits[c] = decode(channel, field);
      if (memory.shadow && read_field(memory.shadow, channel))
         texel.undefined |= 1 << c;
   }
   return texel;
}

void pack(const FormatInfo& format, const Texel& texel, Memory memory, unsigned mask)
{
   assert(!format.is_compressed());
   if (mask == 0xf && !texel.undefined && is_four_unorm_bytes(format))
      return memory.store(
         0, 4, packed_unorm_bytes(format, [&](unsigned c) { return texel.as_float(c); }));
   if (format.shared_exponent)
      return pack_shared_exponent(format, texel, memory);

   for (unsigned c = 0; c < 4; ++c) {
      const Channel channel = format.channels[c];
      if (!channel.bits || !(mask >> c & 1))
         continue;
      write_field(memory.bytes, channel, encode(channel, texel.bits[c]));
      if (memory.shadow)
         write_field(memory.shadow, channel, texel.undefined >> c & 1 ? ~uint32_t{0} : 0);
   }
}

} // namespace halfpipe::device
