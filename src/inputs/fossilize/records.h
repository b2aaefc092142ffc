// The container of a Fossilize archive, version 5 or 6: a list of tagged and hashed records, most
// of them JSON that mirrors a Vulkan create-info structure.

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace halfpipe::fossilize {

constexpr int format_version = 6;
/// The versions differ only in how they compute hashes.
constexpr int oldest_format_version = 5;

enum class Tag : uint32_t {
   Application = 0,
   Sampler = 1,
   SetLayout = 2,
   PipelineLayout = 3,
   ShaderModule = 4,
   RenderPass = 5,
   GraphicsPipeline = 6,
   ComputePipeline = 7,
   RayTracingPipeline = 9,
};

/// The member of a record's JSON that holds the object, under its hash.
const char* section_of(Tag tag);

struct Record {
   Tag tag;
   std::string hash; ///< 16 hexadecimal digits.
   uint32_t encoding;
   uint32_t crc;
   uint32_t inflated_bytes;
   std::string_view stored;

   /// Checked and inflated. Throws an Error.
   std::string payload() const;
};

struct Records {
   std::vector<Record> records; ///< They point into the file's bytes.
   bool cut_short = false;      ///< Part of one more follows, as a killed recorder leaves it.
};

/// Throws an Error.
Records split_records(std::string_view file);

std::string file_header();
std::string make_record(Tag tag, std::string_view hash, std::string_view payload);

/// SPIR-V is stored seven bits to the byte, and specialization data in base 64. Decoding throws an
/// Error.
std::string encode_varints(std::span<const uint32_t> words);
std::vector<uint32_t> decode_varints(std::string_view bytes);
std::string encode_base64(std::span<const uint8_t> bytes);
std::vector<uint8_t> decode_base64(std::string_view text);

} // namespace halfpipe::fossilize
