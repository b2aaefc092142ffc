#pragma once

#include "execution/device/memory.h"
#include "vulkan/disk_cache.h"
#include "vulkan/instance.h"
#include "vulkan/queue.h"
#include "vulkan/settings.h"

namespace halfpipe::vulkan {

struct Device : Dispatchable {
   Device(const PhysicalDevice& physical, const VkDeviceCreateInfo& info);

   bool has_extension(std::string_view name) const;

   const PhysicalDevice& physical;
   const Settings settings;
   std::vector<std::string> extensions;
   bool robust_buffer_access = false;

   DiskCache disk_cache{settings.cache_folder};

   /// Guards the elements of all sets. A draw reads the whole of a set, while the host may update
   /// the descriptors that it does not use.
   std::mutex descriptor_mutex;
   Monitor monitor;
   device::AddressSpace addresses; ///< Guarded by the monitor.
   Queue queue{*this};             ///< Last, since its thread uses the rest.
};

} // namespace halfpipe::vulkan
