#include "pipeline/library/c_result.h"

#include <algorithm>
#include <bit>
#include <memory>

namespace halfpipe::library {
namespace {

/// Copies C++ records as the C structs that have the same fields in the same order.
template <typename C, typename Records>
const C* mirror(const Records& records, Arena& arena)
{
   C* const copies = arena.allocate_array<C>(records.size());
   std::ranges::transform(records, copies, [](auto record) { return std::bit_cast<C>(record); });
   return copies;
}

halfpipe_program mirror(const Program& program, Gpu gpu, Arena& arena)
{
   const auto [x, y, z] = program.workgroup_size;
   halfpipe_program copy = {
      .gpu = static_cast<uint8_t>(gpu),
      .stage = static_cast<uint8_t>(program.stage),
      .binning = program.binning,
      .is_kernel = program.is_kernel,
      .code = program.code.data(),
      .num_code = program.code.size(),
      .footprint = program.footprint,
      .wave_size = program.wave_size,
      .const_length = program.const_length,
      .branch_stack = program.branch_stack,
      .private_bytes = program.private_bytes,
      .shared_bytes = program.shared_bytes,
      .preloads = mirror<halfpipe_preload>(program.preloads, arena),
      .num_preloads = program.preloads.size(),
      .attributes = mirror<halfpipe_attribute>(program.attributes, arena),
      .num_attributes = program.attributes.size(),
      .outputs = mirror<halfpipe_output>(program.outputs, arena),
      .num_outputs = program.outputs.size(),
      .workgroup_size = {x, y, z},
      .helpers = static_cast<uint8_t>(program.helpers),
      .early_fragment_tests = program.early_fragment_tests,
      .per_sample = program.per_sample,
      .kills = program.kills,
      .writes_memory = program.writes_memory,
      .generated_varyings = mirror<halfpipe_generated_varying>(program.generated_varyings, arena),
      .num_generated_varyings = program.generated_varyings.size(),
      .prefetches = mirror<halfpipe_prefetch>(program.prefetches, arena),
      .num_prefetches = program.prefetches.size(),
      .constant_loads = mirror<halfpipe_constant_load>(program.constant_loads, arena),
      .num_constant_loads = program.constant_loads.size(),
      .immediates = program.immediates.data(),
      .num_immediates = program.immediates.size(),
      .constant_data = program.constant_data.data(),
      .num_constant_data = program.constant_data.size(),
      .arrays = mirror<halfpipe_register_array>(program.arrays, arena),
      .num_arrays = program.arrays.size(),
      .source_lines = program.source_lines.data(),
      .num_source_lines = program.source_lines.size(),
      .statistics = mirror<halfpipe_statistics>(std::span(&program.statistics, 1), arena),
      .ir = program.ir.c_str(),
      .early_preamble = program.early_preamble,
      .tiled_workgroup = program.tiled_workgroup,
      .aliased_colors = program.aliased_colors,
   };
   for (size_t slot = 0; slot < program.flat_slots.size(); ++slot)
      copy.flat_slots[slot / 32] |= uint32_t{program.flat_slots[slot]} << slot % 32;
   return copy;
}

void fill(halfpipe_result& result, CompiledPipeline compiled)
{
   result.cpp_programs = std::move(compiled.programs);
   for (const Program& program : result.cpp_programs)
      result.programs.push_back(mirror(program, compiled.gpu, result.records));
   result.descriptors = {mirror<halfpipe_descriptor_slot>(compiled.descriptors, result.records),
                         compiled.descriptors.size()};
}

void fill(halfpipe_result& result, const PipelineLayout& layout)
{
   result.layout = {mirror<halfpipe_binding>(layout.bindings, result.records),
                    layout.bindings.size(), layout.push_constant_bytes};
}

template <typename T>
halfpipe_result* make_result(Result<T>& from) noexcept
try {
   if (from.out_of_memory)
      return nullptr;
   auto result = std::make_unique<halfpipe_result>();
   if (from.value)
      fill(*result, std::move(*from.value));
   else
      result->status = from.diagnostics[0].unsupported ? HALFPIPE_UNSUPPORTED : HALFPIPE_FAILED;

   result->cpp_diagnostics = std::move(from.diagnostics);
   for (const Diagnostic& each : result->cpp_diagnostics)
      result->diagnostics.push_back({each.file.c_str(), each.line, each.message.c_str()});
   return result.release();
} catch (const std::bad_alloc&) {
   return nullptr;
}

} // namespace

halfpipe_result* to_c(Result<CompiledPipeline> result) noexcept
{
   return make_result(result);
}

halfpipe_result* to_c(Result<PipelineLayout> result) noexcept
{
   return make_result(result);
}

} // namespace halfpipe::library
