#include "vulkan/disk_cache.h"

#include "util/error.h"
#include "util/file.h"
#include "vulkan/api.h"

#include <filesystem>

namespace halfpipe::vulkan {

std::string DiskCache::path_of(const Digest& key) const
{
   return fmt::format("{}/{:02x}{:02x}", folder_, key[0], key[1]);
}

std::string DiskCache::find(const Digest& key) const
try {
   return folder_.empty() ? "" : read_file(path_of(key));
} catch (const Error&) {
   return "";
}

void DiskCache::insert(const Digest& key, std::string_view entry)
try {
   if (folder_.empty())
      return;
   std::error_code ignored; // Writing the file names the cause.
   std::filesystem::create_directories(folder_, ignored);
   write_file(path_of(key), entry);
} catch (const Error& error) {
   if (!has_failed_.test_and_set())
      report(fmt::format("the disk cache: {}: {}", error.file, error.what()));
}

} // namespace halfpipe::vulkan
