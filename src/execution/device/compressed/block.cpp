// Neighbouring samples read the same blocks, so each thread keeps the ones that it decoded last.
// They are looked up by their bytes, so a write to the image cannot leave a stale one.

#include "execution/device/compressed/block.h"

#include "execution/device/compressed/codecs.h"

namespace halfpipe::device {
namespace {

constexpr unsigned cache_index_bits = 8;

struct DecodedBlock {
   const FormatInfo* format = nullptr;
   std::array<uint64_t, 2> words{};
   std::vector<Color> texels;
};

Decoder* decoder_of(Codec codec)
{
   switch (codec) {
   case Codec::Bc1: return decode_bc1;
   case Codec::Bc2: return decode_bc2;
   case Codec::Bc3: return decode_bc3;
   case Codec::Bc4: return decode_bc4;
   case Codec::Bc6: return decode_bc6;
   case Codec::Bc7: return decode_bc7;
   case Codec::Etc2: return decode_etc2;
   case Codec::Etc2WithAlpha: return decode_etc2_with_alpha;
   case Codec::Eac: return decode_eac;
   case Codec::Astc:
      if constexpr (HALFPIPE_HAS_ASTC)
         return decode_astc;
      break;
   case Codec::None: break;
   }
   return nullptr;
}

void decode(const FormatInfo& format, Memory block, std::vector<Color>& texels)
{
   texels.assign(size_t{format.block_width} * format.block_height, {0, 0, 0, 1});
   decoder_of(format.codec)(format, block, texels);
   if (format.channels[0].encoding != Encoding::Srgb)
      return;
   for (Color& texel : texels)
      std::transform(texel.begin(), texel.begin() + 3, texel.begin(), srgb_to_linear);
}

} // namespace

bool can_decode(Codec codec)
{
   return codec == Codec::None || decoder_of(codec);
}

Texel decode_texel(const FormatInfo& format, Memory memory, unsigned x, unsigned y)
{
   const unsigned last_word = format.bytes - 8;
   if (memory.is_undefined(0, 8) || memory.is_undefined(last_word, 8))
      return {.undefined = 0xf};

   thread_local std::vector<DecodedBlock> cache(1 << cache_index_bits);
   const std::array words = {memory.load(0, 8), memory.load(last_word, 8)};
   constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
   DecodedBlock& entry =
      cache[(words[0] * golden_ratio + words[1]) * golden_ratio >> (64 - cache_index_bits)];
   if (entry.format != &format || entry.words != words) {
      entry.format = nullptr; // In case the decoder throws.
      decode(format, memory, entry.texels);
      entry.format = &format;
      entry.words = words;
   }
   return Texel::from_floats(entry.texels[y * format.block_width + x]);
}

} // namespace halfpipe::device
