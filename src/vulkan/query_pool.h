#pragma once

#include "vulkan/command_buffer.h"

namespace halfpipe::vulkan {

struct QueryPool : Object {
   /// Guarded by the device's monitor.
   struct Query {
      bool available = false;
      std::vector<uint64_t> values; ///< Empty for zeros.
      Counters at_begin;
   };

   QueryPool(Device&, const VkQueryPoolCreateInfo& info);

   /// The counter behind each value of a query. Null for a stage that we lack, or for a timestamp.
   std::vector<uint64_t Counters::*> sources;
   std::vector<Query> queries;
};

} // namespace halfpipe::vulkan
