// The functions of halfpipe/cache.h. docs/library.md gives the format.

#include "halfpipe/cache.h"

#include "pipeline/catching.h"
#include "pipeline/encoding.h"

#include <cassert>
#include <cstring>

namespace halfpipe {
namespace {

struct Header {
   std::array<char, 7> magic = {'h', 'p', 's', 't', 'o', 'r', 'e'};
   uint8_t version = 1;
   std::array<char, 32> build{};
   uint64_t checksum = 0; ///< Of all that follows the header.
};
static_assert(std::has_unique_object_representations_v<Header>);

/// FNV-1a. It finds damage, not forgery, and spares the library a dependency.
uint64_t checksum_of(std::span<const uint8_t> bytes)
{
   constexpr uint64_t offset_basis = 0xcbf29ce484222325;
   constexpr uint64_t prime = 0x100000001b3;
   uint64_t hash = offset_basis;
   for (const uint8_t byte : bytes)
      hash = (hash ^ byte) * prime;
   return hash;
}

/// `bytes` start with the room for it.
Header header_for(std::span<const uint8_t> bytes)
{
   Header header = {.checksum = checksum_of(bytes.subspan(sizeof(Header)))};
   assert(std::strlen(build_id()) == header.build.size());
   std::memcpy(header.build.data(), build_id(), header.build.size());
   return header;
}

void check_header(std::span<const uint8_t> bytes)
{
   Header found;
   if (bytes.size() < sizeof found)
      fail("{} bytes are too few for a stored pipeline", bytes.size());
   std::memcpy(&found, bytes.data(), sizeof found);

   const Header expected = header_for(bytes);
   if (found.magic != expected.magic)
      fail("the bytes are not a stored pipeline");
   if (found.version != expected.version)
      fail("the stored pipeline is of version {}, not {}", found.version, expected.version);
   if (found.build != expected.build)
      fail("the pipeline was stored by another build of the compiler");
   if (found.checksum != expected.checksum)
      fail("the stored pipeline is damaged or cut short");
}

} // namespace

Result<Bytes> cache_key(const Pipeline& pipeline, const Options& options) noexcept
{
   return pipeline::catching([&] {
      const std::string_view build = build_id();
      Bytes key(build.begin(), build.end());
      pipeline::encode(options, key);
      pipeline::encode(pipeline, key);
      return Result<Bytes>{std::move(key)};
   });
}

Result<Bytes> serialize(const CompiledPipeline& compiled) noexcept
{
   return pipeline::catching([&] {
      Bytes bytes(sizeof(Header));
      pipeline::encode(compiled, bytes);
      const Header header = header_for(bytes);
      std::memcpy(bytes.data(), &header, sizeof header);
      return Result<Bytes>{std::move(bytes)};
   });
}

Result<CompiledPipeline> deserialize(std::span<const uint8_t> bytes) noexcept
{
   return pipeline::catching([&] {
      check_header(bytes);
      return Result<CompiledPipeline>{pipeline::decode(bytes.subspan(sizeof(Header)))};
   });
}

} // namespace halfpipe
