// ASTC's LDR profile, by Arm's astcenc.

#include "execution/device/compressed/codecs.h"
#include "util/error.h"

#define ASTCENC_DYNAMIC_LIBRARY // Its functions then have C linkage, as in the shared library.
#include <astcenc.h>

#include <cmath>
#include <map>
#include <memory>
#include <mutex>

namespace halfpipe::device {
namespace {

using Context = std::unique_ptr<astcenc_context, decltype(&astcenc_context_free)>;

constexpr Color error_color = {1, 0, 1, 1};

void check(astcenc_error status)
{
   if (status != ASTCENC_SUCCESS)
      fail("astcenc: {}", astcenc_get_error_string(status));
}

Context make_context(const FormatInfo& format)
{
   const bool is_srgb = format.channels[0].encoding == Encoding::Srgb;
   astcenc_config config;
   check(astcenc_config_init(is_srgb ? ASTCENC_PRF_LDR_SRGB : ASTCENC_PRF_LDR, format.block_width,
                             format.block_height, 1, ASTCENC_PRE_FASTEST,
                             ASTCENC_FLG_DECOMPRESS_ONLY, &config));
   astcenc_context* context = nullptr;
   check(astcenc_context_alloc(&config, 1, &context));
   return {context, astcenc_context_free};
}

} // namespace

void decode_astc(const FormatInfo& format, Memory block, std::span<Color> texels)
{
   // A context has megabytes of tables, so the threads take turns with one for each format.
   static std::mutex mutex;
   static std::map<std::string_view, Context> contexts;
   const std::lock_guard lock(mutex);
   if (!contexts.contains(format.name))
      contexts.emplace(format.name, make_context(format));
   astcenc_context* context = contexts.at(format.name).get();

   void* slice = texels.data();
   astcenc_image image = {format.block_width, format.block_height, 1, ASTCENC_TYPE_F32, &slice};
   constexpr astcenc_swizzle rgba = {ASTCENC_SWZ_R, ASTCENC_SWZ_G, ASTCENC_SWZ_B, ASTCENC_SWZ_A};
   check(astcenc_decompress_image(context, block.bytes, format.bytes, &image, &rgba, 0));
   check(astcenc_decompress_reset(context));
   std::ranges::replace_if(
      texels, [](const Color& texel) { return std::isnan(texel[0]); }, error_color);
}

} // namespace halfpipe::device
