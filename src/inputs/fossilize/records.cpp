#include "inputs/fossilize/records.h"

#include "util/deflate.h"
#include "util/error.h"

#include <zlib.h>

#include <charconv>

namespace halfpipe::fossilize {
namespace {

constexpr std::string_view magic("\x81"
                                 "FOSSILIZEDB\0\0\0",
                                 15);
constexpr size_t tag_digits = 24;
constexpr size_t hash_digits = 16;
constexpr uint32_t verbatim = 1;
constexpr uint32_t deflated = 2;
constexpr std::string_view base64_digits =
   "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

struct Header {
   char name[tag_digits + hash_digits];
   uint32_t stored_bytes;
   uint32_t encoding;
   uint32_t crc; ///< Of the stored bytes; 0 for none.
   uint32_t inflated_bytes;
};

uint32_t crc_of(std::string_view bytes)
{
   return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

} // namespace

const char* section_of(Tag tag)
{
   switch (tag) {
   case Tag::Application: return "applicationInfo";
   case Tag::Sampler: return "samplers";
   case Tag::SetLayout: return "setLayouts";
   case Tag::PipelineLayout: return "pipelineLayouts";
   case Tag::ShaderModule: return "shaderModules";
   case Tag::RenderPass: return "renderPasses";
   case Tag::GraphicsPipeline: return "graphicsPipelines";
   case Tag::RayTracingPipeline: return "raytracingPipelines";
   case Tag::ComputePipeline: break;
   }
   return "computePipelines";
}

std::string Record::payload() const
{
   if (crc && crc != crc_of(stored))
      fail("record {} is damaged: its checksum is wrong", hash);
   if (std::max<size_t>(inflated_bytes, stored.size()) > max_inflated_bytes)
      fail("record {} passes the limit of {} bytes", hash, max_inflated_bytes);
   if (encoding == verbatim)
      return std::string(stored);
   if (encoding != deflated)
      fail("record {} has the unknown encoding {}", hash, encoding);
   if (std::optional<std::string> bytes = inflate(stored, inflated_bytes))
      return std::move(*bytes);
   fail("record {} is damaged: it does not inflate to {} bytes", hash, inflated_bytes);
}

Records split_records(std::string_view file)
{
   if (!file.starts_with(magic) || file.size() == magic.size())
      fail("not a Fossilize archive");
   const int version = static_cast<uint8_t>(file[magic.size()]);
   if (version < oldest_format_version || version > format_version) {
      unsupported("Fossilize archives of version {} are not supported, only {} and {}", version,
                  oldest_format_version, format_version);
   }

   Records result;
   std::string_view rest = file.substr(magic.size() + 1);
   while (!rest.empty()) {
      Header header{};
      rest.copy(reinterpret_cast<char*>(&header), sizeof header);
      result.cut_short = rest.size() < sizeof header + header.stored_bytes;
      if (result.cut_short)
         break;
      const std::string_view name(header.name, sizeof header.name);
      if (name.find_first_not_of("0123456789abcdef") != name.npos)
         fail("no record starts at byte {}", file.size() - rest.size());
      uint32_t tag = UINT32_MAX;
      std::from_chars(header.name, header.name + tag_digits, tag, 16);
      result.records.push_back({static_cast<Tag>(tag), std::string(name.substr(tag_digits)),
                                header.encoding, header.crc, header.inflated_bytes,
                                rest.substr(sizeof header, header.stored_bytes)});
      rest.remove_prefix(sizeof header + header.stored_bytes);
   }
   return result;
}

std::string file_header()
{
   return std::string(magic) + char{format_version};
}

std::string make_record(Tag tag, std::string_view hash, std::string_view payload)
{
   const std::string stored = deflate(payload);
   Header header = {.stored_bytes = static_cast<uint32_t>(stored.size()),
                    .encoding = deflated,
                    .crc = crc_of(stored),
                    .inflated_bytes = static_cast<uint32_t>(payload.size())};
   fmt::format("{:0{}x}{}", static_cast<uint32_t>(tag), tag_digits, hash)
      .copy(header.name, sizeof header.name);
   return std::string(reinterpret_cast<const char*>(&header), sizeof header) + stored;
}

std::string encode_varints(std::span<const uint32_t> words)
{
   std::string bytes;
   for (uint32_t word : words) {
      for (; word >= 0x80; word >>= 7)
         bytes += static_cast<char>(word | 0x80);
      bytes += static_cast<char>(word);
   }
   return bytes;
}

std::vector<uint32_t> decode_varints(std::string_view bytes)
{
   std::vector<uint32_t> words;
   uint32_t word = 0;
   unsigned shift = 0;
   for (const uint8_t byte : bytes) {
      if (shift == 28 && byte > 0xf)
         fail("word {} of a shader module has more than 32 bits", words.size());
      word |= (byte & 0x7fu) << shift;
      shift += 7;
      if (byte < 0x80) {
         words.push_back(word);
         word = shift = 0;
      }
   }
   if (shift)
      fail("a shader module ends inside word {}", words.size());
   return words;
}

std::string encode_base64(std::span<const uint8_t> bytes)
{
   std::string text;
   uint32_t pending = 0;
   unsigned bits = 0;
   for (const uint8_t byte : bytes) {
      pending = pending << 8 | byte;
      for (bits += 8; bits >= 6; bits -= 6)
         text += base64_digits[pending >> (bits - 6) & 63];
   }
   if (bits)
      text += base64_digits[pending << (6 - bits) & 63];
   return text.append(-text.size() % 4, '=');
}

std::vector<uint8_t> decode_base64(std::string_view text)
{
   std::vector<uint8_t> bytes;
   uint32_t pending = 0;
   unsigned bits = 0;
   for (const char digit : text.substr(0, text.find('='))) {
      const size_t value = base64_digits.find(digit);
      if (value == base64_digits.npos)
         fail("a record's binary data is not in base 64");
      pending = pending << 6 | value;
      for (bits += 6; bits >= 8; bits -= 8)
         bytes.push_back(pending >> (bits - 8));
   }
   return bytes;
}

} // namespace halfpipe::fossilize
