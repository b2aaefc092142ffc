// Builds the table of formats from their names.

#include "execution/device/format.h"

#include "execution/device/compressed/block.h"

namespace halfpipe::device {
namespace {

constexpr std::optional<Encoding> encoding_named(std::string_view word)
{
   constexpr std::string_view names[] = {"UNORM", "SNORM", "USCALED", "SSCALED", "UINT",
                                         "SINT",  "SRGB",  "SFLOAT",  "UFLOAT"};
   for (unsigned i = 0; i < std::size(names); ++i) {
      if (word == names[i])
         return static_cast<Encoding>(i);
   }
   return std::nullopt;
}

/// A name lists groups of fields, each followed by its encoding, as in D24_UNORM_S8_UINT. The first
/// field has the lowest bits, or the highest if the name ends in "PACKn".
class NameReader {
public:
   constexpr FormatInfo read(std::string_view name)
   {
      info_.name = name;
      for (size_t start = 0; start < name.size();) {
         const size_t end = std::min(name.find('_', start), name.size());
         read_word(name.substr(start, end - start));
         start = end + 1;
      }
      info_.bytes = total_bits_ / 8;
      const Encoding first = info_.channels[info_.channels[0].bits ? 0 : stencil_channel].encoding;
      if (first == Encoding::Uint || first == Encoding::Sint)
         info_.type = first == Encoding::Uint ? NumericType::Uint : NumericType::Sint;
      return info_;
   }

private:
   constexpr void read_word(std::string_view word)
   {
      if (const std::optional<Encoding> encoding = encoding_named(word)) {
         for (unsigned c = 0; c < 4; ++c) {
            const bool linear_alpha = c == 3 && encoding == Encoding::Srgb;
            if (awaiting_encoding_ >> c & 1)
               info_.channels[c].encoding = linear_alpha ? Encoding::Unorm : *encoding;
         }
         awaiting_encoding_ = 0;
      } else if (word.starts_with("PACK")) {
         for (Channel& channel : info_.channels)
            channel.offset = channel.bits ? total_bits_ - channel.offset - channel.bits : 0;
      } else {
         for (size_t i = 0; i < word.size();) {
            const char letter = word[i++];
            uint8_t bits = 0;
            while (i < word.size() && word[i] <= '9')
               bits = 10 * bits + (word[i++] - '0');
            add_field(letter, bits);
         }
      }
   }

   constexpr void add_field(char letter, uint8_t bits)
   {
      info_.has_depth |= letter == 'D';
      info_.has_stencil |= letter == 'S';
      info_.shared_exponent |= letter == 'E';
      if (const size_t index = std::string_view("RGBADS").find(letter);
          index != std::string_view::npos) {
         info_.channels[index % 4] = {total_bits_, bits};
         awaiting_encoding_ |= 1 << index % 4;
      }
      total_bits_ += bits;
   }

   FormatInfo info_;
   uint8_t total_bits_ = 0;
   unsigned awaiting_encoding_ = 0;
};

constexpr uint8_t block_bytes(Codec codec, unsigned channels)
{
   if (codec == Codec::Bc4 || codec == Codec::Eac)
      return 8 * channels;
   return codec == Codec::Bc1 || codec == Codec::Etc2 ? 8 : 16;
}

/// The name ends in the encoding and "_BLOCK".
constexpr FormatInfo compressed(std::string_view name, Codec codec, unsigned channels,
                                uint8_t width, uint8_t height)
{
   FormatInfo info = {.name = name,
                      .bytes = block_bytes(codec, channels),
                      .codec = codec,
                      .block_width = width,
                      .block_height = height};
   const std::string_view stem = name.substr(0, name.rfind('_'));
   const Encoding encoding = encoding_named(stem.substr(stem.rfind('_') + 1)).value();
   for (unsigned c = 0; c < channels; ++c)
      info.channels[c] = {.bits = 8, .encoding = c == 3 ? Encoding::Unorm : encoding};
   return info;
}

constexpr std::array<FormatInfo, 256> make_table()
{
   std::array<FormatInfo, 256> table{};
#define FORMAT(name, number) table[number] = NameReader().read(#name);
#define COMPRESSED(name, number, codec, ...)                                                       \
   table[number] = compressed(#name, Codec::codec, __VA_ARGS__);
#include "execution/device/format_list.h"
#undef COMPRESSED
#undef FORMAT
   table[static_cast<size_t>(Format::UNDEFINED)] = {.name = "UNDEFINED"};
   return table;
}

constexpr std::array<FormatInfo, 256> formats = make_table();

} // namespace

const FormatInfo& format_info(Format format)
{
   return formats[static_cast<size_t>(format)];
}

std::optional<Format> format_numbered(uint32_t number)
{
   if (number >= formats.size() || formats[number].bytes == 0 || !can_decode(formats[number].codec))
      return std::nullopt;
   return static_cast<Format>(number);
}

std::optional<Format> format_named(std::string_view name)
{
   const auto found = std::ranges::find(formats, name, &FormatInfo::name);
   if (found == formats.end() || found->is_compressed())
      return std::nullopt;
   return format_numbered(found - formats.begin());
}

} // namespace halfpipe::device
