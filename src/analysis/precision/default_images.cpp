#include "analysis/precision/default_images.h"

#include <cmath>
#include <numbers>

namespace halfpipe::precision {

using namespace device;
using nir::BaseType;
using nir::ImageDim;

namespace {

constexpr uint32_t pattern_size = 256;
constexpr uint32_t layered_pattern_size = 64;
constexpr unsigned waves = 4;

ViewType view_type(const nir::Type& type)
{
   switch (type.dim) {
   case ImageDim::D1: return type.is_array_image ? ViewType::Array1D : ViewType::Dim1D;
   case ImageDim::D3: return ViewType::Dim3D;
   case ImageDim::Cube: return type.is_array_image ? ViewType::CubeArray : ViewType::Cube;
   case ImageDim::Buffer: return ViewType::Buffer;
   default: return type.is_array_image ? ViewType::Array2D : ViewType::Dim2D;
   }
}

} // namespace

Format word_format(BaseType base)
{
   return base == BaseType::Float ? Format::R32G32B32A32_SFLOAT
          : base == BaseType::Int ? Format::R32G32B32A32_SINT
                                  : Format::R32G32B32A32_UINT;
}

Sampler default_sampler(const nir::Type& type)
{
   const bool filters = type.kind == nir::Type::Kind::Sampler || type.base == BaseType::Float;
   const Filter filter = filters ? Filter::Linear : Filter::Nearest;
   return {.mag_filter = filter, .min_filter = filter, .compare_op = CompareOp::LessOrEqual};
}

ImageView make_image(const nir::Type& type, const device::Picture& picture, Allocation& memory)
{
   const bool is_row = type.dim == ImageDim::D1 || type.dim == ImageDim::Buffer;
   const bool is_cube = type.dim == ImageDim::Cube;
   const uint32_t width = is_cube ? std::min(picture.width, picture.height) : picture.width;
   Image image = {.format = word_format(type.base),
                  .extent = {width, is_row    ? 1
                                    : is_cube ? width
                                              : picture.height},
                  .layers = is_cube ? 6u : 1u};
   memory = Allocation(image.byte_size());
   image.memory = memory.memory();

   uint64_t at = 0;
   for (uint32_t row = 0; row < image.layers * image.extent.height; ++row) {
      const uint8_t* bytes = &picture.rgba[size_t{4} * picture.width * (row % image.extent.height)];
      for (uint32_t i = 0; i < 4 * width; ++i, at += 4) {
         image.memory.store(
            at, 4,
            type.base == BaseType::Float ? std::bit_cast<uint32_t>(bytes[i] / 255.0f) : bytes[i]);
      }
   }
   return ImageView::of(image, view_type(type));
}

ImageView make_pattern(const nir::Type& type, std::array<uint32_t, 2> target, Allocation& memory)
{
   const uint32_t side = type.dim == ImageDim::Cube ? layered_pattern_size : pattern_size;
   const bool fits_target = type.is_storage_image || type.is_input_attachment;
   device::Picture picture = {fits_target ? target[0] : side, fits_target ? target[1] : side};
   const auto wave = [](uint32_t texel, uint32_t size, double phase) {
      return std::sin(2 * std::numbers::pi * waves * (texel + 0.5) / size + phase);
   };
   std::vector<double> columns(4 * picture.width);
   for (uint32_t i = 0; i < columns.size(); ++i)
      columns[i] = wave(i / 4, picture.width, i % 4 * 2);
   for (uint32_t y = 0; y < picture.height; ++y) {
      const double rows[] = {wave(y, picture.height, 0), wave(y, picture.height, 1),
                             wave(y, picture.height, 2), wave(y, picture.height, 3)};
      for (uint32_t i = 0; i < columns.size(); ++i)
         picture.rgba.push_back(std::lround(255 * (0.55 + 0.15 * (columns[i] + rows[i % 4]))));
   }
   return make_image(type, picture, memory);
}

} // namespace halfpipe::precision
