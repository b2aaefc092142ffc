#include "execution/device/picture.h"

#include "util/error.h"

#include <png.h>

namespace halfpipe::device {
namespace {

device::Texel visible(Texel texel, NumericType type)
{
   if (texel.undefined & 0b0111)
      return Texel::from_floats({1, 0, 1, 1});
   for (unsigned c = 0; c < 4 && type != NumericType::Float; ++c)
      texel.set_float(c, static_cast<int32_t>(texel.bits[c]) / 255.0F);
   if (texel.undefined)
      texel.set_float(3, 1);
   return texel;
}

} // namespace

Picture take_picture(const ImageView& view, bool first_row_is_bottom)
{
   if (!view)
      return {};
   Picture picture{view.extent().width, view.extent().height};
   picture.rgba.resize(size_t{4} * picture.width * picture.height);
   const FormatInfo& rgba8 = format_info(Format::R8G8B8A8_UNORM);
   uint8_t* out = picture.rgba.data();
   for (uint32_t row = 0; row < picture.height; ++row) {
      const int32_t y = first_row_is_bottom ? picture.height - 1 - row : row;
      for (uint32_t x = 0; x < picture.width; ++x, out += 4) {
         const Texel texel = load_texel(view, {static_cast<int32_t>(x), y});
         pack(rgba8, visible(texel, view.numeric_type()), {out, 4});
      }
   }
   return picture;
}

std::string encode_png(const Picture& picture)
{
   png_image image{.version = PNG_IMAGE_VERSION,
                   .width = picture.width,
                   .height = picture.height,
                   .format = PNG_FORMAT_RGBA};
   png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
   std::string bytes(size, 0);
   if (!png_image_write_to_memory(&image, bytes.data(), &size, 0, picture.rgba.data(), 0, nullptr))
      fail("cannot encode the picture: {}", image.message);
   bytes.resize(size);
   return bytes;
}

} // namespace halfpipe::device
