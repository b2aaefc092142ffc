#include "vulkan/cache_entry.h"

#include "halfpipe/cache.h"
#include "util/deflate.h"

#include <xxhash.h>

#include <bit>
#include <cstring>

namespace halfpipe::vulkan {
namespace {

constexpr std::array<char, 8> magic_and_version = {'h', 'p', 'c', 'a', 'c', 'h', 'e', 1};

struct Header {
   std::array<char, 8> magic = magic_and_version;
   uint64_t checksum = 0; ///< Of everything after it.
   Digest key{};
   uint32_t stream_bytes = 0;
   uint32_t inflated_bytes = 0;
};

Digest digest_of(std::string_view bytes)
{
   return std::bit_cast<Digest>(XXH3_128bits(bytes.data(), bytes.size()));
}

uint64_t checksum_of(std::string_view entry)
{
   entry.remove_prefix(offsetof(Header, key));
   return XXH3_64bits(entry.data(), entry.size());
}

Header header_of(std::string_view entry)
{
   Header header;
   std::memcpy(&header, entry.data(), sizeof header);
   return header;
}

/// Given valid arguments, the compiler's calls for caches fail only for lack of memory.
Bytes value_of(Result<Bytes> result)
{
   if (!result.value)
      throw std::bad_alloc();
   return std::move(*result.value);
}

std::string_view as_text(const Bytes& bytes)
{
   return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

} // namespace

Digest build_digest()
{
   return digest_of(build_id());
}

Digest key_digest(const halfpipe::Pipeline& source, const Options& options)
{
   return digest_of(as_text(value_of(cache_key(source, options))));
}

std::string make_entry(const CompiledPipeline& code, const Digest& key)
{
   const Bytes bytes = value_of(serialize(code));
   const std::string stream = deflate(as_text(bytes));
   Header header = {.key = key,
                    .stream_bytes = static_cast<uint32_t>(stream.size()),
                    .inflated_bytes = static_cast<uint32_t>(bytes.size())};
   std::string entry = std::string(reinterpret_cast<const char*>(&header), sizeof header) + stream;
   header.checksum = checksum_of(entry);
   std::memcpy(entry.data(), &header, sizeof header);
   return entry;
}

std::optional<EntryView> first_entry(std::string_view bytes)
{
   if (bytes.size() < sizeof(Header))
      return std::nullopt;
   const Header header = header_of(bytes);
   const std::string_view entry = bytes.substr(0, sizeof header + header.stream_bytes);
   if (header.magic != magic_and_version || entry.size() - sizeof header != header.stream_bytes ||
       header.checksum != checksum_of(entry))
      return std::nullopt;
   return EntryView{header.key, entry};
}

std::optional<CompiledPipeline> open_entry(std::string_view bytes, const Digest& key)
{
   const std::optional<EntryView> entry = first_entry(bytes);
   if (!entry || entry->key != key)
      return std::nullopt;
   const std::optional<std::string> inflated =
      inflate(entry->bytes.substr(sizeof(Header)), header_of(bytes).inflated_bytes);
   if (!inflated)
      return std::nullopt;
   return deserialize({reinterpret_cast<const uint8_t*>(inflated->data()), inflated->size()}).value;
}

} // namespace halfpipe::vulkan
