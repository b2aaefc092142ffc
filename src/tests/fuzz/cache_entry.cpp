// An input is an entry, whose checksum is made right, or else the fields of a compiled pipeline.

#include "vulkan/cache_entry.h"

#include "pipeline/encoding.h"
#include "tests/fuzz/target.h"

#include <xxhash.h>

namespace halfpipe::fuzz {
namespace {

constexpr std::string_view magic = "hpcache";
constexpr size_t checksum_offset = 8;
constexpr size_t checked_offset = 16;

bool open_sealed(std::string entry)
{
   const uint64_t sum = XXH3_64bits(&entry[checked_offset], entry.size() - checked_offset);
   entry.replace(checksum_offset, sizeof sum, bytes_of(std::vector{sum}));
   const std::optional<vulkan::EntryView> view = vulkan::first_entry(entry);
   return view && vulkan::open_entry(entry, view->key);
}

} // namespace

bool try_input(std::string_view bytes)
{
   if (bytes.starts_with(magic) && bytes.size() >= checked_offset)
      return open_sealed(std::string(bytes));

   const CompiledPipeline code = pipeline::decode(Bytes(bytes.begin(), bytes.end()));
   const std::optional<CompiledPipeline> again =
      vulkan::open_entry(vulkan::make_entry(code, {}), {});
   require(again && serialize(*again).value == serialize(code).value,
           "an entry gives back what it was made from");
   return true;
}

} // namespace halfpipe::fuzz
