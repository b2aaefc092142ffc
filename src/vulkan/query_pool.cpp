#include "vulkan/query_pool.h"

#include "util/bits.h"
#include "vulkan/device.h"
#include "vulkan/resources.h"

#include <chrono>

namespace halfpipe::vulkan {
namespace {

using Query = QueryPool::Query;

/// In the order of VkQueryPipelineStatisticFlagBits. Clipping may count what it throws away.
constexpr std::array<uint64_t Counters::*, 11> statistics = {
   &Counters::input_vertices,
   &Counters::primitives,
   &Counters::vertex_invocations,
   nullptr,
   nullptr,
   &Counters::primitives,
   &Counters::primitives,
   &Counters::fragment_invocations,
   nullptr,
   nullptr,
   &Counters::compute_invocations,
};

/// Under multiview a query takes a slot for each view, and the first may hold the whole result.
void finish(Execution& run, QueryPool& pool, uint32_t index, const std::vector<uint64_t>& values)
{
   run.device.monitor.change([&] {
      pool.queries.at(index) = {true, values};
      for (int view = 1; view < std::popcount(run.rendering.view_mask); ++view)
         pool.queries.at(index + view) = {true};
   });
}

void write_result(const Query& query, size_t values, device::Memory to, VkQueryResultFlags flags)
{
   const unsigned bytes = flags & VK_QUERY_RESULT_64_BIT ? 8 : 4;
   const auto write = [&](size_t index, uint64_t value) {
      if (to.contains(index * bytes, bytes))
         to.store(index * bytes, bytes, value);
   };
   for (size_t i = 0; i < values && (query.available || (flags & VK_QUERY_RESULT_PARTIAL_BIT)); ++i)
      write(i, query.values.empty() ? 0 : query.values[i]);
   if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
      write(values, query.available);
}

} // namespace

QueryPool::QueryPool(Device&, const VkQueryPoolCreateInfo& info) : queries(info.queryCount)
{
   if (info.queryType == VK_QUERY_TYPE_PIPELINE_STATISTICS)
      for_each_bit(info.pipelineStatistics,
                   [&](unsigned i) { sources.push_back(statistics.at(i)); });
   else
      sources = {info.queryType == VK_QUERY_TYPE_OCCLUSION ? &Counters::samples_passed : nullptr};
}

VkResult GetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                             size_t size, void* data, VkDeviceSize stride, VkQueryResultFlags flags)
{
   const std::span<const Query> queries = std::span(pool->queries).subspan(first, count);
   const auto all_available = [&] { return std::ranges::all_of(queries, &Query::available); };
   const uint64_t timeout = flags & VK_QUERY_RESULT_WAIT_BIT ? Monitor::forever : 0;
   const VkResult waited = device->monitor.wait(timeout, all_available);

   const device::Memory to = {static_cast<uint8_t*>(data), size};
   device->monitor.change([&] {
      for (uint32_t i = 0; i < count; ++i)
         write_result(queries[i], pool->sources.size(), to.slice(i * stride), flags);
   });
   return waited == VK_TIMEOUT ? VK_NOT_READY : waited;
}

void ResetQueryPool(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count)
{
   device->monitor.change([&] { std::fill_n(pool->queries.begin() + first, count, Query{}); });
}

void CmdResetQueryPool(VkCommandBuffer commands, VkQueryPool pool, uint32_t first, uint32_t count)
{
   commands->record([=](Execution& run) { ResetQueryPool(&run.device, pool, first, count); });
}

void CmdBeginQuery(VkCommandBuffer commands, VkQueryPool pool, uint32_t index, VkQueryControlFlags)
{
   commands->record([=](Execution& run) { pool->queries.at(index).at_begin = run.counters; });
}

void CmdEndQuery(VkCommandBuffer commands, VkQueryPool pool, uint32_t index)
{
   commands->record([=](Execution& run) {
      std::vector<uint64_t> values;
      values.reserve(pool->sources.size());
      for (const auto source : pool->sources)
         values.push_back(source ? run.counters.*source - pool->queries[index].at_begin.*source
                                 : 0);
      finish(run, *pool, index, values);
   });
}

void CmdWriteTimestamp(VkCommandBuffer commands, VkPipelineStageFlagBits, VkQueryPool pool,
                       uint32_t index)
{
   commands->record([=](Execution& run) {
      const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
      finish(run, *pool, index, {static_cast<uint64_t>(now.count())});
   });
}

void CmdWriteTimestamp2(VkCommandBuffer commands, VkPipelineStageFlags2, VkQueryPool pool,
                        uint32_t index)
{
   CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, pool, index);
}

void CmdCopyQueryPoolResults(VkCommandBuffer commands, VkQueryPool pool, uint32_t first,
                             uint32_t count, VkBuffer buffer, VkDeviceSize offset,
                             VkDeviceSize stride, VkQueryResultFlags flags)
{
   const device::Memory to = buffer->memory.slice(offset);
   // Only this thread makes a query available, so waiting could never help.
   const VkQueryResultFlags at_once = flags & ~VK_QUERY_RESULT_WAIT_BIT;
   commands->record([=](Execution& run) {
      GetQueryPoolResults(&run.device, pool, first, count, to.size, to.bytes, stride, at_once);
   });
}

} // namespace halfpipe::vulkan
