#pragma once

#include "vulkan/api.h"
#include "vulkan/cache_entry.h"

#include <map>
#include <mutex>

namespace halfpipe::vulkan {

/// Its data is Vulkan's header and then its entries, in the order of their keys.
struct PipelineCache : Object {
   /// Takes the entries of the initial data, up to the first that is damaged.
   PipelineCache(Device&, const VkPipelineCacheCreateInfo& info);

   /// Empty if there is none.
   std::string find(const Digest& key) const;
   void insert(const Digest& key, std::string entry);
   std::map<Digest, std::string> entries() const;

private:
   mutable std::mutex mutex_;
   std::map<Digest, std::string> entries_;
};

} // namespace halfpipe::vulkan
