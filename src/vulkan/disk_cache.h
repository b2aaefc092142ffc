// Cache entries in a folder, a file each. A file is named by the first 16 bits of its key and
// replaces whatever had that name, so the folder is bounded with no index, lock or eviction. Files
// appear whole, by renaming, so any number of processes may share it.

#pragma once

#include "vulkan/cache_entry.h"

#include <atomic>

namespace halfpipe::vulkan {

/// A folder that cannot be read or written is a cache that always misses, as is an empty name.
class DiskCache {
public:
   explicit DiskCache(std::string folder) : folder_(std::move(folder)) {}

   /// The file for this key, which may be the entry of another key. open_entry checks it.
   std::string find(const Digest& key) const;
   /// Reports only its first failure, since the application has its pipeline all the same.
   void insert(const Digest& key, std::string_view entry);

private:
   std::string path_of(const Digest& key) const;

   const std::string folder_;
   std::atomic_flag has_failed_;
};

} // namespace halfpipe::vulkan
