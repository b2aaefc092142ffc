#include "compiler/spirv/reflect.h"

#include "compiler/spirv/capabilities.h"
#include "compiler/spirv/entry_point.h"
#include "compiler/spirv/opencl/opencl.h"
#include "compiler/spirv/pointers.h"
#include "compiler/spirv/reader.h"

#include <algorithm>

namespace halfpipe::spirv {
namespace {

using enum DescriptorType;
using nir::Mode;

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

/// Sorted by set and binding, and with one entry for each.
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

DescriptorType buffer_descriptor(Mode mode)
{
   return mode == Mode::Ubo ? UniformBuffer : StorageBuffer;
}

/// For an array of `length` elements with `count` descriptors each. A length of 0 means unsized.
/// The product saturates, so that a huge array is refused later and does not wrap to a small one.
uint32_t descriptors_in_array(uint32_t count, uint32_t length)
{
   return std::min<uint64_t>(uint64_t{count} * (length ? length : unsized_array_descriptors),
                             UINT32_MAX);
}

DescriptorBinding binding_of(const nir::Types& types, const nir::Variable& variable)
{
   const nir::Type& inner = types[types.innermost(variable.type)];
   DescriptorBinding binding = {variable.set, variable.binding,
                                variable.mode == Mode::Image ? image_descriptor(inner)
                                                             : buffer_descriptor(variable.mode)};
   // An array of loose uniforms or of counters lies within one buffer.
   if (!inner.is_block && !inner.is_opaque())
      return binding;
   for (const nir::Type* type = &types[variable.type]; type != &inner; type = &types[type->element])
      binding.count = descriptors_in_array(binding.count, type->length);
   return binding;
}

/// The same for the current OpVariable. A block is not given its IR type, which would take most of
/// the time of reflection.
DescriptorBinding binding_of(Context& c, const Type& type, Mode mode)
{
   const Decorations decorations = decorations_of(c.module, c.in.result_id());
   if (mode == Mode::Image) {
      const nir::TypeId handles = memory_type(c, type, Layout::Descriptor);
      return binding_of(
         c.shader.types,
         {.type = handles, .mode = mode, .set = decorations.set, .binding = decorations.binding});
   }
   DescriptorBinding binding = {decorations.set, decorations.binding, buffer_descriptor(mode)};
   const Type& inner = type.without_arrays();
   for (const Type* level = &type; level != &inner && inner.is_block; level = level->element)
      binding.count = descriptors_in_array(binding.count, level->length);
   return binding;
}

void add_variable(Context& c, PipelineLayout& layout)
{
   using enum spv::StorageClass;
   const auto storage = c.in.as<spv::StorageClass>(0);
   if (storage != UniformConstant && storage != Uniform && storage != StorageBuffer &&
       storage != AtomicCounter && storage != PushConstant)
      return;

   const Type& type = c.pointee(c.result_type());
   const Mode mode = space_of(c, c.result_type()).mode;
   if (mode == Mode::PushConstant) {
      const uint32_t bytes = c.shader.types[memory_type(c, type, Layout::Explicit)].size;
      layout.push_constant_bytes = std::max(layout.push_constant_bytes, bytes);
   } else {
      layout.bindings.push_back(binding_of(c, type, mode));
   }
}

/// A shader is like a kernel with no arguments.
KernelInterface reflect(const StageSource& source)
try {
   const Module module(source.spirv, Module::Extent::Declarations);
   nir::Shader scratch(source.stage);
   Context c(module, scratch, Builder::Style::Simplify, source.specialization);
   KernelInterface interface;
   try {
      check_capabilities(c);
      if (module.is_kernel())
         return interface_of_kernel(c, find_entry_point(c, source.entry_point)[1]);
      for (const Instruction variable : module.variables) {
         c.in = variable;
         add_variable(c, interface.layout);
      }
   } catch (const Error& error) {
      c.rethrow(error);
   }
   return interface;
} catch (Error& error) {
   name_file(error, source);
   throw;
}

ScalarType scalar_type(Instruction declaration)
{
   switch (declaration.op()) {
   case spv::Op::OpTypeInt: return {ScalarType::Kind::Integer, declaration[0]};
   case spv::Op::OpTypeFloat: return {ScalarType::Kind::Float, declaration[0]};
   default: return {};
   }
}

} // namespace

std::vector<EntryPoint> entry_points(std::span<const uint32_t> words)
{
   const Module module(words, Module::Extent::EntryPoints);
   std::vector<EntryPoint> found;
   for (const Instruction instruction : module.entry_points) {
      try {
         found.push_back(
            {std::string(instruction.string(2)), instruction[0], stage_of(instruction)});
      } catch (const Error& error) {
         module.rethrow(error, instruction);
      }
   }
   if (found.empty())
      refuse_stages(module);
   return found;
}

std::optional<ScalarType> spec_constant_type(std::span<const uint32_t> words, uint32_t spec_id)
{
   const Module module(words, Module::Extent::Declarations);
   for (uint32_t id = 1; id < module.id_bound(); ++id) {
      bool has_spec_id = false;
      module.for_each_decoration(id, [&](Instruction one) {
         has_spec_id |= one.as<spv::Decoration>(0) == spv::Decoration::SpecId && one[1] == spec_id;
      });
      if (has_spec_id && module.is_global(id))
         return scalar_type(module.definition(module.definition(id).type_id()));
   }
   return std::nullopt;
}

PipelineLayout declared_layout(std::span<const StageSource> stages)
{
   PipelineLayout layout;
   for (const StageSource& stage : stages) {
      const PipelineLayout own = reflect(stage).layout;
      layout.bindings.insert(layout.bindings.end(), own.bindings.begin(), own.bindings.end());
      layout.push_constant_bytes = std::max(layout.push_constant_bytes, own.push_constant_bytes);
   }
   return merged(std::move(layout));
}

PipelineLayout used_layout(std::span<const StageSource> stages)
{
   // The reader makes variables only for what an entry point uses. In the verbatim style it reads
   // both sides of every branch, so the result does not depend on what could be folded.
   std::vector<nir::Shader> shaders;
   for (const StageSource& stage : stages)
      shaders.push_back(read(stage, {}, Builder::Style::Verbatim));
   return layout_of(shaders);
}

PipelineLayout layout_of(std::span<const nir::Shader> shaders)
{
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

bool is_kernel_module(std::span<const uint32_t> words)
{
   return Module(words, Module::Extent::Declarations).is_kernel();
}

KernelInterface kernel_interface(const StageSource& source)
{
   return reflect(source);
}

} // namespace halfpipe::spirv
