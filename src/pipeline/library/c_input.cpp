#include "pipeline/library/c_input.h"

#include "pipeline/library/c_fields.h"
#include "util/error.h"

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace halfpipe::library {
namespace {

/// Tells a struct of a later release from one that was never initialized.
constexpr uint32_t max_struct_size = 4096;

/// Its size in the first release. A later one puts its fields past this, not in the padding.
template <typename Struct>
constexpr size_t first_size = sizeof(Struct);
template <>
constexpr size_t first_size<halfpipe_pipeline> = offsetof(halfpipe_pipeline, places);

/// A copy, with 0 in the fields that the caller's release does not have.
template <typename Struct>
Struct checked(const Struct* given, std::string_view type)
{
   if (!given)
      fail("the {} is NULL", type);
   uint32_t size = 0;
   static_assert(offsetof(Struct, struct_size) == 0);
   std::memcpy(&size, given, sizeof size);
   if (size < first_size<Struct> || size > max_struct_size)
      fail("a struct_size of {} is wrong: start from {}_init", size, type);

   const std::span bytes(reinterpret_cast<const char*>(given), size);
   const size_t known = std::min(bytes.size(), sizeof(Struct));
   if (!std::ranges::all_of(bytes.subspan(known), std::logical_not()))
      unsupported("the {} sets a field that only a later release has", type);
   Struct copy{};
   std::memcpy(&copy, given, known);
   return copy;
}

template <typename T>
std::span<const T> array_of(const T* first, size_t count, std::string_view field)
{
   if (!first && count)
      fail("'{}' is NULL, but its count is {}", field, count);
   return {first, count};
}

/// For a struct of numbers, flags, enums and arrays of numbers.
template <typename Cpp, typename C>
Cpp copy_fields(const C& given)
{
   Cpp copy;
   for_each_field_pair(copy, given, []<typename T, typename From>(T& to, const From& from) {
      if constexpr (std::is_array_v<From>)
         to = std::to_array(from);
      else
         to = T{from};
   });
   return copy;
}

/// For a struct that has them.
std::vector<SpecConstant> spec_constants_of(const auto& given)
{
   std::vector<SpecConstant> constants;
   for (const auto [id, bits] :
        array_of(given.spec_constants, given.num_spec_constants, "spec_constants"))
      constants.push_back({id, bits});
   return constants;
}

StageSource from_c(const halfpipe_stage_source& given)
{
   return {.stage = Stage{given.stage},
           .spirv = array_of(given.spirv, given.num_spirv_words, "spirv"),
           .entry_point = given.entry_point ? given.entry_point : "",
           .specialization = spec_constants_of(given),
           .name = given.name ? given.name : ""};
}

PipelineLayout from_c(const halfpipe_layout& given,
                      std::span<const halfpipe_descriptor_place> places)
{
   PipelineLayout layout = {.push_constant_bytes = given.push_constant_bytes};
   for (const halfpipe_binding& binding : array_of(given.bindings, given.num_bindings, "bindings"))
      layout.bindings.push_back(copy_fields<DescriptorBinding>(binding));
   for (const halfpipe_descriptor_place& place : places)
      layout.places.push_back(copy_fields<DescriptorPlace>(place));
   return layout;
}

} // namespace

std::vector<StageSource> from_c(const halfpipe_stage_source* stages, size_t count)
{
   std::vector<StageSource> sources;
   while (sources.size() < count) {
      const halfpipe_stage_source given = checked(stages, "halfpipe_stage_source");
      sources.push_back(from_c(given));
      // The caller's elements may be larger than ours.
      stages = reinterpret_cast<const halfpipe_stage_source*>(
         reinterpret_cast<const char*>(stages) + given.struct_size);
   }
   return sources;
}

Pipeline from_c(const halfpipe_pipeline* pipeline)
{
   const halfpipe_pipeline given = checked(pipeline, "halfpipe_pipeline");
   return {from_c(given.stages, given.num_stages),
           from_c(given.layout, array_of(given.places, given.num_places, "places")),
           copy_fields<PipelineKey>(given)};
}

Options from_c(const halfpipe_options* options)
{
   return options ? copy_fields<Options>(checked(options, "halfpipe_options")) : Options{};
}

OptimizeOptions from_c(const halfpipe_optimize_options* options)
{
   if (!options)
      return {};
   const halfpipe_optimize_options given = checked(options, "halfpipe_optimize_options");
   return {given.float16, given.freeze, given.keep_lines, given.validate, spec_constants_of(given)};
}

} // namespace halfpipe::library
