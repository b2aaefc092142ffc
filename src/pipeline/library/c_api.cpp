// The functions of halfpipe.h.

#include "pipeline/catching.h"
#include "pipeline/library/c_input.h"
#include "pipeline/library/c_result.h"

using halfpipe::library::from_c;
using halfpipe::library::to_c;
using halfpipe::pipeline::catching;

namespace {

constexpr halfpipe_diagnostic out_of_memory[] = {{.file = "", .message = "out of memory"}};

template <typename Items>
auto* item_or_null(const Items& items, size_t index)
{
   return index < std::size(items) ? &items[index] : nullptr;
}

} // namespace

halfpipe_result* halfpipe_compile(const halfpipe_pipeline* pipeline,
                                  const halfpipe_options* options)
{
   return to_c(catching([&] {
      const halfpipe::Options cpp_options = from_c(options);
      return halfpipe::compile(from_c(pipeline), cpp_options);
   }));
}

halfpipe_result* halfpipe_reflect_layout(const halfpipe_stage_source* stages, size_t num_stages)
{
   return to_c(catching([&] { return halfpipe::reflect_layout(from_c(stages, num_stages)); }));
}

halfpipe_result* halfpipe_optimize(const uint32_t* spirv, size_t num_spirv_words,
                                   const halfpipe_optimize_options* options)
{
   return to_c(catching([&] {
      const halfpipe::OptimizeOptions cpp_options = from_c(options);
      return halfpipe::optimize({spirv, spirv ? num_spirv_words : 0}, cpp_options);
   }));
}

void halfpipe_result_destroy(halfpipe_result* result)
{
   delete result;
}

halfpipe_status halfpipe_result_status(const halfpipe_result* result)
{
   return result ? result->status : HALFPIPE_OUT_OF_MEMORY;
}

const halfpipe_diagnostic* halfpipe_result_diagnostic(const halfpipe_result* result, size_t index)
{
   return result ? item_or_null(result->diagnostics, index) : item_or_null(out_of_memory, index);
}

const halfpipe_program* halfpipe_result_program(const halfpipe_result* result, size_t index)
{
   return result ? item_or_null(result->programs, index) : nullptr;
}

const halfpipe_descriptor_slot* halfpipe_result_descriptor(const halfpipe_result* result,
                                                           size_t index)
{
   return result ? item_or_null(result->descriptors, index) : nullptr;
}

const halfpipe_layout* halfpipe_result_layout(const halfpipe_result* result)
{
   return result && result->layout ? &*result->layout : nullptr;
}

const halfpipe_module* halfpipe_result_module(const halfpipe_result* result)
{
   return result && result->module ? &*result->module : nullptr;
}

const char* halfpipe_version()
{
   return HALFPIPE_RELEASE;
}

const char* halfpipe_build_id()
{
   return halfpipe::build_id();
}

halfpipe_result* halfpipe_cache_key(const halfpipe_pipeline* pipeline,
                                    const halfpipe_options* options)
{
   return to_c(catching([&] {
      const halfpipe::Options cpp_options = from_c(options);
      return halfpipe::cache_key(from_c(pipeline), cpp_options);
   }));
}

halfpipe_result* halfpipe_serialize(const halfpipe_result* compiled)
{
   if (!compiled)
      return nullptr;
   return to_c(catching([&] {
      if (!compiled->compiled)
         halfpipe::fail("the result has no programs to serialize");
      return halfpipe::serialize(*compiled->compiled);
   }));
}

halfpipe_result* halfpipe_deserialize(const void* bytes, size_t size)
{
   return to_c(catching([&] {
      if (!bytes && size)
         halfpipe::fail("'bytes' is NULL, but its size is {}", size);
      return halfpipe::deserialize({static_cast<const uint8_t*>(bytes), size});
   }));
}

const uint8_t* halfpipe_result_bytes(const halfpipe_result* result, size_t* size)
{
   *size = result ? result->bytes.size() : 0;
   return *size ? result->bytes.data() : nullptr;
}
