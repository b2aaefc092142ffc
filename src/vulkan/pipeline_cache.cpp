#include "vulkan/pipeline_cache.h"

#include "vulkan/device.h"
#include "vulkan/device_limits.h"

namespace halfpipe::vulkan {
namespace {

std::string header(const Device& device)
{
   VkPipelineCacheHeaderVersionOne fields = {sizeof fields, VK_PIPELINE_CACHE_HEADER_VERSION_ONE,
                                             vendor_id, device.physical.id()};
   std::ranges::copy(build_digest(), fields.pipelineCacheUUID);
   return {reinterpret_cast<const char*>(&fields), sizeof fields};
}

} // namespace

PipelineCache::PipelineCache(Device& device, const VkPipelineCacheCreateInfo& info)
{
   std::string_view data(static_cast<const char*>(info.pInitialData), info.initialDataSize);
   if (!data.starts_with(header(device)))
      return;
   data.remove_prefix(sizeof(VkPipelineCacheHeaderVersionOne));
   while (const std::optional<EntryView> entry = first_entry(data)) {
      entries_.emplace(entry->key, entry->bytes);
      data.remove_prefix(entry->bytes.size());
   }
}

std::string PipelineCache::find(const Digest& key) const
{
   const std::lock_guard lock(mutex_);
   const auto found = entries_.find(key);
   return found == entries_.end() ? "" : found->second;
}

void PipelineCache::insert(const Digest& key, std::string entry)
{
   const std::lock_guard lock(mutex_);
   entries_[key] = std::move(entry);
}

std::map<Digest, std::string> PipelineCache::entries() const
{
   const std::lock_guard lock(mutex_);
   return entries_;
}

VkResult GetPipelineCacheData(VkDevice device, VkPipelineCache cache, size_t* size, void* data)
{
   const size_t room = data ? *size : SIZE_MAX;
   *size = 0;
   const auto append = [&](std::string_view bytes) {
      if (bytes.size() > room - *size)
         return false;
      if (data)
         bytes.copy(static_cast<char*>(data) + *size, bytes.size());
      *size += bytes.size();
      return true;
   };
   const bool whole =
      append(header(*device)) &&
      std::ranges::all_of(cache->entries(), [&](auto& entry) { return append(entry.second); });
   return whole ? VK_SUCCESS : VK_INCOMPLETE;
}

VkResult MergePipelineCaches(VkDevice, VkPipelineCache target, uint32_t count,
                             const VkPipelineCache* sources)
{
   for (const PipelineCache* source : std::span(sources, count)) {
      for (auto& [key, entry] : source->entries())
         target->insert(key, std::move(entry));
   }
   return VK_SUCCESS;
}

} // namespace halfpipe::vulkan
