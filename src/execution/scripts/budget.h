// What a script of any language may ask of the device.

#pragma once

#include "execution/device/memory.h"
#include "util/error.h"

namespace halfpipe::scripts {

constexpr uint32_t max_workgroups = 65535; ///< In each dimension.
constexpr uint32_t max_vertices = 1 << 24;
constexpr uint32_t max_image_size = 16384; ///< In each dimension.
constexpr uint64_t default_memory_limit = 1 << 29;

/// One line of a script can ask for gigabytes, so all its buffers and images are allocated here.
/// Freed memory still counts, which also bounds the time spent on filling it.
class MemoryBudget {
public:
   explicit MemoryBudget(uint64_t limit) : limit_(limit) {}

   /// Throws Unsupported once the total passes the limit.
   device::Allocation allocate(uint64_t bytes, device::Allocation::Contents contents = {})
   {
      if (bytes > limit_ - used_)
         unsupported("buffers and images of more than {} bytes in all", limit_);
      used_ += bytes;
      return device::Allocation(bytes, contents);
   }

private:
   uint64_t limit_;
   uint64_t used_ = 0;
};

} // namespace halfpipe::scripts
