#include "compiler/spirv/reflect.h"

#include "compiler/spirv/capabilities.h"
#include "compiler/spirv/entry_point.h"
#include "compiler/spirv/opencl/opencl.h"
#include "compiler/spirv/pointers.h"

#include <algorithm>

namespace halfpipe::spirv {
namespace {

using Kind = Type::Kind;
using nir::Mode;

constexpr uint64_t max_descriptors = 1 << 24;

DescriptorType handle_descriptor(const Type& handle)
{
   using enum DescriptorType;
   if (handle.kind == Kind::Sampler)
      return Sampler;
   if (!handle.is_handle())
      fail("an image or a sampler cannot stand in a struct");
   const bool is_combined = handle.kind == Kind::SampledImage;
   const Type& image = is_combined ? *handle.element : handle;
   const bool is_storage = image.is_storage && !is_combined;
   if (image.dim == spv::Dim::Buffer)
      return is_storage ? StorageTexelBuffer : UniformTexelBuffer;
   if (image.dim == spv::Dim::SubpassData)
      return InputAttachment;
   return is_combined ? CombinedImageSampler : is_storage ? StorageImage : SampledImage;
}

uint32_t num_descriptors(const Type& type)
{
   const Type& inner = type.without_arrays();
   uint64_t count = 1;
   // An array of loose uniforms or of counters lies within one buffer.
   for (const Type* level = &type; level != &inner && (inner.is_block || inner.is_handle());
        level = level->element) {
      count *= level->length ? level->length : unsized_array_descriptors;
      if (count > max_descriptors)
         fail("a binding passes the limit of {} descriptors", max_descriptors);
   }
   return count;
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
      return;
   }
   const Decorations said = decorations_of(c.module, c.in.result_id());
   layout.bindings.push_back({.set = said.set,
                              .binding = said.binding,
                              .type = mode == Mode::Image ? handle_descriptor(type.without_arrays())
                                      : mode == Mode::Ubo ? DescriptorType::UniformBuffer
                                                          : DescriptorType::StorageBuffer,
                              .count = num_descriptors(type)});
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
   const Module module(words, Module::Extent::Declarations);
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

PipelineLayout declared_resources(const StageSource& source)
{
   return reflect(source).layout;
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
