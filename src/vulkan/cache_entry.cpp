#include "vulkan/cache_entry.h"

#include "util/deflate.h"
#include "util/error.h"
#include "vulkan/serialize.h"

#include <link.h>
#include <xxhash.h>

#include <algorithm>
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

/// Appends the notes of the library that holds the compiler. The linker's hash of it is one.
int append_notes(dl_phdr_info* library, size_t, void* notes)
{
   const std::span segments(library->dlpi_phdr, library->dlpi_phnum);
   const uintptr_t compiler = reinterpret_cast<uintptr_t>(&compile) - library->dlpi_addr;
   if (std::ranges::none_of(segments, [&](const auto& segment) {
          return segment.p_type == PT_LOAD && compiler - segment.p_vaddr < segment.p_memsz;
       }))
      return 0;
   for (const auto& segment : segments) {
      if (segment.p_type == PT_NOTE) {
         // NOLINTNEXTLINE(performance-no-int-to-ptr): ELF gives addresses as integers.
         const auto* start = reinterpret_cast<const char*>(library->dlpi_addr + segment.p_vaddr);
         static_cast<std::string*>(notes)->append(start, segment.p_memsz);
      }
   }
   return 1;
}

} // namespace

const Digest& build_digest()
{
   static const Digest digest = [] {
      std::string notes;
      dl_iterate_phdr(append_notes, &notes);
      return digest_of(notes);
   }();
   return digest;
}

uint64_t source_hash(const halfpipe::Pipeline& source)
{
   const std::string bytes = serialize(source);
   return XXH3_64bits(bytes.data(), bytes.size());
}

Digest cache_key(const halfpipe::Pipeline& source, const Options& options)
{
   const Digest& build = build_digest();
   return digest_of(
      serialize(source).append(serialize(options)).append(build.begin(), build.end()));
}

std::string make_entry(const CompiledPipeline& code, const Digest& key)
{
   const std::string bytes = serialize(code);
   const std::string stream = deflate(bytes);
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
try {
   const std::optional<EntryView> entry = first_entry(bytes);
   if (!entry || entry->key != key)
      return std::nullopt;
   const std::optional<std::string> inflated =
      inflate(entry->bytes.substr(sizeof(Header)), header_of(bytes).inflated_bytes);
   return inflated ? std::optional(deserialize(*inflated)) : std::nullopt;
} catch (const Error&) {
   return std::nullopt;
}

} // namespace halfpipe::vulkan
