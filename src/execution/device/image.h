// Images and views of them, over memory that the caller owns, and access to single texels.

#pragma once

#include "execution/device/format.h"

namespace halfpipe::device {

struct Extent {
   uint32_t width = 1;
   uint32_t height = 1;
   uint32_t depth = 1;

   friend bool operator==(const Extent&, const Extent&) = default;
};

struct Rect {
   int32_t x = 0;
   int32_t y = 0;
   uint32_t width = 0;
   uint32_t height = 0;

   int64_t right() const { return int64_t{x} + width; }
   int64_t bottom() const { return int64_t{y} + height; }
   bool empty() const { return width == 0 || height == 0; }
   /// The whole of this one if there is no other.
   Rect intersection(const std::optional<Rect>& other) const;
};

/// Tightly packed. From the slowest index to the fastest: level, layer, z, y, x, sample. In a
/// compressed image, y and x count blocks.
struct Image {
   Format format = Format::UNDEFINED;
   Extent extent;
   uint32_t levels = 1;
   uint32_t layers = 1; ///< Six for each cube.
   uint32_t samples = 1;
   Memory memory; ///< At least byte_size().

   Extent level_extent(uint32_t level) const;
   /// The same, in blocks. Each texel of an uncompressed image is a block.
   Extent level_blocks(uint32_t level) const;
   /// The bytes of one layer of a level.
   uint64_t layer_bytes(uint32_t level) const;
   uint64_t offset_of(uint32_t level, uint32_t layer = 0) const;
   uint64_t byte_size() const { return offset_of(levels); }
};

/// As VkImageViewType, and then texel buffers.
enum class ViewType : uint8_t { Dim1D, Dim2D, Dim3D, Cube, Array1D, Array2D, CubeArray, Buffer };

/// As VkComponentSwizzle.
enum class Swizzle : uint8_t { Identity, Zero, One, R, G, B, A };

/// What a shader reads, in red, from a format with both depth and stencil.
enum class Aspect : uint8_t { Depth, Stencil };

/// What is read from a texel that is out of range.
enum class Outside : uint8_t {
   Zeros,
   ZeroBits, ///< A texel whose bits are 0, so a format without alpha gives an alpha of 1.
};

/// The default view is a null descriptor: reads give 0 and writes do nothing.
struct ImageView {
   Image image;
   ViewType type = ViewType::Dim2D;
   Format format = Format::UNDEFINED; ///< Of the same size as the image's.
   uint32_t base_level = 0;
   uint32_t levels = 0;
   uint32_t base_layer = 0;
   uint32_t layers = 0;
   std::array<Swizzle, 4> swizzle{};
   Aspect aspect = Aspect::Depth;
   Outside outside = Outside::Zeros;

   /// All the levels and layers. Throws an Error if the image's memory is too small for them.
   static ImageView of(const Image& image, ViewType type = ViewType::Dim2D);
   static ImageView texel_buffer(Memory memory, Format format);

   explicit operator bool() const { return levels != 0; }
   bool is_cube() const { return type == ViewType::Cube || type == ViewType::CubeArray; }
   NumericType numeric_type() const;
   /// `level` counts from `base_level`. All zeros if there is no such level.
   Extent extent(uint32_t level = 0) const;
   /// The number of layers as a shader sees it. For cube maps, that is the number of cubes.
   uint32_t array_size() const { return is_cube() ? layers / 6 : layers; }
};

/// Relative to the view. A cube's face is part of the layer: 6 * cube + face.
struct TexelPosition {
   int32_t x = 0;
   int32_t y = 0;
   int32_t z = 0;
   int32_t layer = 0;
   int32_t level = 0;
   int32_t sample = 0;
};

/// Interprets the coordinates of a storage image instruction. A layer or a face comes after the
/// view's own dimensions. Coordinates that the view lacks are ignored.
TexelPosition storage_position(const ImageView& view, const std::array<int32_t, 3>& coordinates);

/// The bytes of a texel, or of the compressed block that holds it; empty if it is out of range.
Memory texel_memory(const ImageView& view, const TexelPosition& position);

/// Converted and swizzled.
Texel load_texel(const ImageView& view, const TexelPosition& position);

/// Does nothing if it is out of range.
void store_texel(const ImageView& view, const TexelPosition& position, const Texel& texel);

/// Decodes the texel at (x, y) by the view's format and aspect, from its texel_memory(). It does
/// not swizzle.
Texel unpack_aspect(const ImageView& view, Memory memory, uint32_t x, uint32_t y);

/// Replaces the channels that the view lacks by 0, 0, 0, 1.
Texel with_missing_channels(const ImageView& view, const Texel& texel);

/// Rearranges the channels as the view says.
Texel swizzled(const ImageView& view, const Texel& texel);

/// Fills the channels in `mask` of all the view's levels and layers, or of `area` in each.
void clear(const ImageView& view, const Texel& value, unsigned mask = 0xf,
           const std::optional<Rect>& area = {});

/// Averages the samples of each pixel; integers, depth and stencil take sample 0. Only the
/// channels in `mask` are written.
void resolve(const ImageView& to, const ImageView& from, const std::optional<Rect>& area = {},
             unsigned mask = 0xf);

} // namespace halfpipe::device
