#include "pipeline/layout.h"

#include "compiler/spirv/kernel.h"
#include "compiler/spirv/reader.h"
#include "compiler/spirv/reflect.h"
#include "util/error.h"

#include <algorithm>

namespace halfpipe::pipeline {
namespace {

using enum DescriptorType;

constexpr uint64_t max_table_entries = uint64_t{1} << 24;

std::pair<uint32_t, uint32_t> place_of(const DescriptorBinding& binding)
{
   return {binding.set, binding.binding};
}

bool is_part_of_combined(DescriptorType type)
{
   return type == Sampler || type == SampledImage || type == CombinedImageSampler;
}

void merge_alias(DescriptorBinding& known, const DescriptorBinding& alias)
{
   known.count = std::max(known.count, alias.count);
   if (known.type == alias.type)
      return;
   // HLSL declares the two halves of a combined image and sampler apart.
   if (!is_part_of_combined(known.type) || !is_part_of_combined(alias.type))
      fail("set {}, binding {} is declared as two kinds of resource", alias.set, alias.binding);
   known.type = CombinedImageSampler;
}

/// In order, and with one entry for each place.
PipelineLayout merged(PipelineLayout declared)
{
   std::ranges::stable_sort(declared.bindings, {}, place_of);
   PipelineLayout layout{.push_constant_bytes = declared.push_constant_bytes};
   for (const DescriptorBinding& binding : declared.bindings) {
      if (layout.bindings.empty() || place_of(layout.bindings.back()) != place_of(binding))
         layout.bindings.push_back(binding);
      else
         merge_alias(layout.bindings.back(), binding);
   }
   return layout;
}

DescriptorType image_descriptor(const nir::Type& type)
{
   if (type.kind == nir::Type::Kind::Sampler)
      return Sampler;
   if (type.is_input_attachment)
      return InputAttachment;
   if (type.dim == nir::ImageDim::Buffer)
      return type.is_storage_image ? StorageTexelBuffer : UniformTexelBuffer;
   if (type.kind == nir::Type::Kind::SampledImage)
      return CombinedImageSampler;
   return type.is_storage_image ? StorageImage : SampledImage;
}

DescriptorBinding binding_of(const nir::Types& types, const nir::Variable& variable)
{
   const nir::Type& inner = types[types.innermost(variable.type)];
   DescriptorBinding binding{.set = variable.set, .binding = variable.binding};
   binding.type = variable.mode == nir::Mode::Image ? image_descriptor(inner)
                  : variable.mode == nir::Mode::Ubo ? UniformBuffer
                                                    : StorageBuffer;
   if (!inner.is_block && !inner.is_opaque())
      return binding;
   for (const nir::Type* type = &types[variable.type]; type != &inner; type = &types[type->element])
      binding.count *= type->length ? type->length : spirv::unsized_array_descriptors;
   return binding;
}

PipelineLayout layout_of_all_declared(std::span<const StageSource> stages)
{
   PipelineLayout layout;
   for (const StageSource& stage : stages) {
      const PipelineLayout own = spirv::declared_resources(stage);
      layout.bindings.insert(layout.bindings.end(), own.bindings.begin(), own.bindings.end());
      layout.push_constant_bytes = std::max(layout.push_constant_bytes, own.push_constant_bytes);
   }
   return merged(std::move(layout));
}

/// The reader makes variables only of what an entry point names. Verbatim, it follows every branch.
PipelineLayout layout_of_used(std::span<const StageSource> stages)
{
   std::vector<nir::Shader> shaders;
   for (const StageSource& stage : stages)
      shaders.push_back(spirv::read(stage, {}, nir::Builder::Style::Verbatim));
   return declared_layout(shaders);
}

} // namespace

PipelineLayout declared_layout(std::span<const StageSource> stages)
try {
   PipelineLayout layout = layout_of_all_declared(stages);
   place_descriptors(layout);
   return layout;
} catch (const Error&) {
   if (std::ranges::any_of(stages, spirv::is_kernel_module, &StageSource::spirv))
      throw;
   return layout_of_used(stages);
}

PipelineLayout declared_layout(std::span<const nir::Shader> shaders)
{
   using nir::Mode;
   PipelineLayout layout;
   for (const nir::Shader& shader : shaders) {
      for (const nir::Variable& variable : shader.variables) {
         if (variable.removed)
            continue;
         if ((Mode::Ubo | Mode::Ssbo | Mode::Image).has(variable.mode))
            layout.bindings.push_back(binding_of(shader.types, variable));
         if (variable.mode == Mode::PushConstant) {
            layout.push_constant_bytes = std::max(
               layout.push_constant_bytes, variable.offset + shader.types[variable.type].size);
         }
      }
   }
   return merged(std::move(layout));
}

std::vector<DescriptorSlot> place_descriptors(const PipelineLayout& layout)
{
   std::vector<DescriptorBinding> bindings = layout.bindings;
   std::ranges::sort(bindings, {}, place_of);

   std::vector<DescriptorSlot> slots;
   std::array<uint64_t, dynamic_buffer_table + 1> used{};
   for (const DescriptorBinding& binding : bindings) {
      if (binding.set >= dynamic_buffer_table)
         unsupported("descriptor set {}: the Adreno has sets 0 to {}", binding.set,
                     dynamic_buffer_table - 1);
      if (!slots.empty() && place_of(slots.back().binding) == place_of(binding))
         fail("the layout has set {}, binding {} twice", binding.set, binding.binding);

      const bool dynamic =
         binding.type == DynamicUniformBuffer || binding.type == DynamicStorageBuffer;
      const uint32_t table = dynamic ? dynamic_buffer_table : binding.set;
      const uint32_t stride = binding.type == CombinedImageSampler ? 2 : 1;
      slots.push_back({binding, table, static_cast<uint32_t>(used[table]), stride});
      used[table] += uint64_t{binding.count} * stride;
      if (used[table] > max_table_entries)
         unsupported("set {} needs more than {} descriptors", binding.set, max_table_entries);
   }
   return slots;
}

} // namespace halfpipe::pipeline
