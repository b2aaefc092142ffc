#include "pipeline/library/c_input.h"

#include "util/error.h"

#include <algorithm>

namespace halfpipe::library {
namespace {

/// Tells a struct of a later release from one that was never initialized.
constexpr uint32_t max_struct_size = 4096;

/// No release has smaller structs than these. One that adds a field must put it past the present
/// size, not in the padding, and must take it as 0 here where `struct_size` leaves it out.
template <typename Struct>
const Struct& checked(const Struct* given, std::string_view type)
{
   if (!given)
      fail("the {} is NULL", type);
   if (given->struct_size < sizeof(Struct) || given->struct_size > max_struct_size)
      fail("a struct_size of {} is wrong: start from {}_init", given->struct_size, type);

   const std::span bytes(reinterpret_cast<const char*>(given), given->struct_size);
   if (!std::ranges::all_of(bytes.subspan(sizeof(Struct)), std::logical_not()))
      unsupported("the {} sets a field that only a later release has", type);
   return *given;
}

template <typename T>
std::span<const T> array_of(const T* first, size_t count, std::string_view field)
{
   if (!first && count)
      fail("'{}' is NULL, but its count is {}", field, count);
   return {first, count};
}

StageSource from_c(const halfpipe_stage_source& given)
{
   StageSource source = {.stage = Stage{given.stage},
                         .spirv = array_of(given.spirv, given.num_spirv_words, "spirv"),
                         .entry_point = given.entry_point ? given.entry_point : "",
                         .name = given.name ? given.name : ""};
   for (const auto [id, bits] :
        array_of(given.spec_constants, given.num_spec_constants, "spec_constants"))
      source.specialization.push_back({id, bits});
   return source;
}

PipelineLayout from_c(const halfpipe_layout& given)
{
   PipelineLayout layout = {.push_constant_bytes = given.push_constant_bytes};
   for (const auto [set, binding, type, count] :
        array_of(given.bindings, given.num_bindings, "bindings"))
      layout.bindings.push_back({set, binding, DescriptorType{type}, count});
   return layout;
}

} // namespace

std::vector<StageSource> from_c(const halfpipe_stage_source* stages, size_t count)
{
   std::vector<StageSource> sources;
   while (sources.size() < count) {
      const halfpipe_stage_source& given = checked(stages, "halfpipe_stage_source");
      sources.push_back(from_c(given));
      // The caller's elements may be larger than ours.
      stages = reinterpret_cast<const halfpipe_stage_source*>(
         reinterpret_cast<const char*>(stages) + given.struct_size);
   }
   return sources;
}

Pipeline from_c(const halfpipe_pipeline* pipeline)
{
   const halfpipe_pipeline& given = checked(pipeline, "halfpipe_pipeline");
   return {from_c(given.stages, given.num_stages),
           from_c(given.layout),
           {.conventions = Conventions{given.conventions},
            .robust_buffer_access = given.robust_buffer_access,
            .multiview = given.multiview,
            .sample_shading = given.sample_shading,
            .dispatch_base = given.dispatch_base,
            .subgroup_size = given.subgroup_size,
            .color_attachments = given.color_attachments,
            .broadcast_color = given.broadcast_color,
            .clamped_outputs = given.clamped_outputs}};
}

Options from_c(const halfpipe_options* options)
{
   if (!options)
      return {};
   const halfpipe_options& given = checked(options, "halfpipe_options");
   return {.gpu = Gpu{given.gpu},
           .mediump_16bit_alu = given.mediump_16bit_alu,
           .preserve_mediump = given.preserve_mediump,
           .validate = given.validate,
           .stress = {.spill_everything = given.stress_spill_everything,
                      .tiny_register_file = given.stress_tiny_register_file,
                      .no_preamble = given.stress_no_preamble,
                      .narrow_everything = given.stress_narrow_everything},
           .keep_ir = KeepIr{given.keep_ir}};
}

} // namespace halfpipe::library
