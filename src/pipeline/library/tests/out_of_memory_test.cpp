// Fails each allocation of a call in turn. A program of its own, since it replaces operator new.

#include "halfpipe/halfpipe.h"
#include "pipeline/library/tests/samples.h"

#include <gtest/gtest.h>

#include <cstdlib>

namespace {

struct Heap {
   size_t first_failure = SIZE_MAX;
   size_t failures = 0; ///< How many requests fail from that one on.
   size_t requests = 0;
   ptrdiff_t live = 0;
} heap;

} // namespace

[[gnu::noinline]] void* operator new(size_t bytes, const std::nothrow_t&) noexcept
{
   const size_t request = heap.requests++;
   if (request >= heap.first_failure && request - heap.first_failure < heap.failures)
      return nullptr;
   ++heap.live;
   return std::malloc(bytes);
}

void* operator new(size_t bytes)
{
   if (void* memory = operator new(bytes, std::nothrow))
      return memory;
   throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void* memory) noexcept
{
   heap.live -= memory != nullptr;
   std::free(memory);
}

void operator delete(void* memory, size_t) noexcept
{
   operator delete(memory);
}

namespace halfpipe::library {
namespace {

/// Sums up a result without allocating, and destroys it.
std::pair<halfpipe_status, uint64_t> digest(halfpipe_result* result)
{
   uint64_t hash = 0;
   for (size_t i = 0; const halfpipe_program* program = halfpipe_result_program(result, i); ++i) {
      for (const uint64_t word : std::span(program->code, program->num_code))
         hash = hash * 31 + word;
   }
   const halfpipe_status status = halfpipe_result_status(result);
   halfpipe_result_destroy(result);
   return {status, hash};
}

template <typename Call>
void fail_each_allocation(halfpipe_status usual_status, Call call)
{
   heap = {};
   const auto usual = digest(call());
   const size_t requests = heap.requests;
   ASSERT_EQ(usual.first, usual_status);
   ASSERT_GT(requests, 0U);

   for (size_t first = 0; first < requests; ++first) {
      for (const size_t failures : {size_t{1}, SIZE_MAX}) {
         heap = {first, failures};
         const auto outcome = digest(call());
         const Heap after = std::exchange(heap, {});
         // A stable sort, for one, can do without the memory that it asks for.
         ASSERT_TRUE(outcome.first == HALFPIPE_OUT_OF_MEMORY || outcome == usual) << first;
         ASSERT_EQ(after.live, 0) << first;
      }
   }
}

TEST(OutOfMemory, IsReportedAndLeaksNothing)
{
   const pipeline::GlslPipeline sample = graphics_sample();
   halfpipe_stage_source stages[2];
   for (size_t i = 0; i < 2; ++i) {
      halfpipe_stage_source_init(&stages[i]);
      stages[i].stage = static_cast<uint8_t>(sample.stages[i].stage);
      stages[i].spirv = sample.stages[i].spirv.data();
      stages[i].num_spirv_words = sample.stages[i].spirv.size();
   }
   fail_each_allocation(HALFPIPE_SUCCESS, [&] { return halfpipe_reflect_layout(stages, 2); });

   halfpipe_pipeline pipeline;
   halfpipe_pipeline_init(&pipeline);
   pipeline.stages = stages;
   pipeline.num_stages = 2;
   fail_each_allocation(HALFPIPE_FAILED, [&] { return halfpipe_compile(&pipeline, nullptr); });

   const halfpipe_binding binding = {1, 3, HALFPIPE_DESCRIPTOR_COMBINED_IMAGE_SAMPLER, 1};
   pipeline.layout = {&binding, 1, 64};
   fail_each_allocation(HALFPIPE_SUCCESS, [&] { return halfpipe_compile(&pipeline, nullptr); });

   halfpipe_result* compiled = halfpipe_compile(&pipeline, nullptr);
   halfpipe_result* stored = halfpipe_serialize(compiled);
   size_t size = 0;
   const uint8_t* bytes = halfpipe_result_bytes(stored, &size);
   fail_each_allocation(HALFPIPE_SUCCESS, [&] { return halfpipe_cache_key(&pipeline, nullptr); });
   fail_each_allocation(HALFPIPE_SUCCESS, [&] { return halfpipe_serialize(compiled); });
   fail_each_allocation(HALFPIPE_SUCCESS, [&] { return halfpipe_deserialize(bytes, size); });
   halfpipe_result_destroy(stored);
   halfpipe_result_destroy(compiled);
}

} // namespace
} // namespace halfpipe::library
