// Texel and vertex formats, and conversion between them and what a shader sees.

#pragma once

#include "execution/device/memory.h"

#include <array>
#include <bit>
#include <optional>
#include <string_view>

namespace halfpipe::device {

/// Named and numbered as VkFormat.
enum class Format : uint8_t {
#define FORMAT(name, number) name = (number),
#define COMPRESSED(name, number, ...) FORMAT(name, number)
#include "execution/device/format_list.h"
#undef COMPRESSED
#undef FORMAT
};

/// What a shader reads from a format, or must write to it.
enum class NumericType : uint8_t { Float, Uint, Sint };

/// Four 32-bit channels, floats or integers as the format's NumericType says.
struct Texel {
   std::array<uint32_t, 4> bits{};
   uint8_t undefined = 0; ///< A bit for each channel.

   static Texel from_floats(const std::array<float, 4>& values)
   {
      return {std::bit_cast<std::array<uint32_t, 4>>(values)};
   }
   float as_float(unsigned channel) const { return std::bit_cast<float>(bits[channel]); }
   void set_float(unsigned channel, float value) { bits[channel] = std::bit_cast<uint32_t>(value); }

   friend bool operator==(const Texel&, const Texel&) = default;
};

enum class Encoding : uint8_t { Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Srgb, Sfloat, Ufloat };

struct Channel {
   uint8_t offset = 0; ///< In bits, from the lowest of the first byte.
   uint8_t bits = 0;   ///< 0 if the format lacks the channel.
   Encoding encoding = Encoding::Unorm;
};

/// Depth is channel 0 of its format, and stencil channel 1.
constexpr unsigned depth_channel = 0;
constexpr unsigned stencil_channel = 1;

/// How the texels of a block are compressed. BC5 is a block of BC4 for each channel.
enum class Codec : uint8_t { None, Bc1, Bc2, Bc3, Bc4, Bc6, Bc7, Etc2, Etc2WithAlpha, Eac, Astc };

struct FormatInfo {
   std::string_view name;             ///< Without "VK_FORMAT_".
   uint8_t bytes = 0;                 ///< Of a texel, or of a compressed block.
   std::array<Channel, 4> channels{}; ///< Red, green, blue, alpha.
   NumericType type = NumericType::Float;
   bool has_depth = false;
   bool has_stencil = false;
   bool shared_exponent = false;
   /// With a codec, `channels` tells only which there are, and their encodings.
   Codec codec = Codec::None;
   uint8_t block_width = 1;
   uint8_t block_height = 1;

   bool is_compressed() const { return codec != Codec::None; }
};

const FormatInfo& format_info(Format format);
/// Finds only uncompressed formats.
std::optional<Format> format_named(std::string_view name);
/// The format with this VkFormat number, if the device has it.
std::optional<Format> format_numbered(uint32_t number);

float srgb_to_linear(double value);

// These two are for uncompressed formats.

/// Reads the texel at the start of `memory`. Channels that the format lacks are 0, 0, 0, 1.
Texel unpack(const FormatInfo& format, Memory memory);

/// Writes the channels in `mask` to the start of `memory`, clamped and rounded to nearest.
void pack(const FormatInfo& format, const Texel& texel, Memory memory, unsigned mask = 0xf);

} // namespace halfpipe::device
