// BIND, inside a pipeline.

#include "execution/scripts/amber/reader.h"

namespace halfpipe::scripts::amber {
namespace {

constexpr uint32_t max_level = 14;

constexpr Keyword<DescriptorType> descriptor_types[] = {
   {"uniform", DescriptorType::UniformBuffer},
   {"storage", DescriptorType::StorageBuffer},
   {"uniform_dynamic", DescriptorType::DynamicUniformBuffer},
   {"storage_dynamic", DescriptorType::DynamicStorageBuffer},
   {"uniform_texel_buffer", DescriptorType::UniformTexelBuffer},
   {"storage_texel_buffer", DescriptorType::StorageTexelBuffer},
   {"storage_image", DescriptorType::StorageImage},
   {"sampled_image", DescriptorType::SampledImage},
   {"combined_image_sampler", DescriptorType::CombinedImageSampler},
};

void read_options(Scanner& in, Binding& binding)
{
   while (!in.peek().empty()) {
      if (in.accept("BASE_MIP_LEVEL")) {
         binding.base_level = in.natural(max_level);
      } else if (in.accept("OFFSET") || in.accept("DESCRIPTOR_OFFSET")) {
         for (DescriptorElement& element : binding.elements)
            element.offset += in.natural();
      } else if (in.accept("DESCRIPTOR_RANGE")) {
         for (DescriptorElement& element : binding.elements)
            element.range = in.accept("-1") ? ~uint64_t{0} : in.natural();
      } else {
         in.expected("an option of BIND");
      }
   }
}

/// Reads the set and the binding. In a derived pipeline, this replaces an inherited binding.
void read_set_and_binding(Scanner& in, Binding binding, PipelineSetup& pipeline)
{
   in.expect("DESCRIPTOR_SET");
   binding.descriptor.set = in.natural();
   in.expect("BINDING");
   binding.descriptor.binding = in.natural();
   binding.descriptor.count = binding.elements.size();
   read_options(in, binding);
   std::erase_if(pipeline.bindings, [&](const Binding& old) {
      return old.descriptor.set == binding.descriptor.set &&
             old.descriptor.binding == binding.descriptor.binding;
   });
   pipeline.bindings.push_back(std::move(binding));
}

/// Reads a use as an attachment or as push constants. Returns false if the use is a descriptor.
bool read_non_descriptor_use(Scanner& in, Buffer& buffer, PipelineSetup& pipeline)
{
   if (in.accept("color")) {
      in.expect("LOCATION");
      Attachment& color = pipeline.colors[in.natural(device::max_color_attachments - 1)];
      color = {&buffer, in.accept("BASE_MIP_LEVEL") ? in.natural(max_level) : 0};
   } else if (in.accept("depth_stencil")) {
      pipeline.depth_stencil = &buffer;
   } else if (in.accept("resolve")) {
      pipeline.resolves.push_back(&buffer);
   } else if (in.accept("push_constant")) {
      pipeline.push_constants = &buffer;
   } else {
      return false;
   }
   return true;
}

} // namespace

void read_bind(Reader& reader, PipelineSetup& pipeline)
{
   Scanner& in = reader.in;
   Binding binding;
   if (in.accept("SAMPLER") || in.accept("SAMPLER_ARRAY")) {
      binding.descriptor.type = DescriptorType::Sampler;
      do
         binding.elements.push_back({.sampler = reader.find(reader.script.samplers, "sampler")});
      while (in.peek() != "DESCRIPTOR_SET");
      return read_set_and_binding(in, std::move(binding), pipeline);
   }

   if (!in.accept("BUFFER") && !in.accept("BUFFER_ARRAY"))
      in.expected("BUFFER, BUFFER_ARRAY, SAMPLER or SAMPLER_ARRAY");
   do
      binding.elements.push_back({&reader.buffer()});
   while (!in.accept("AS"));
   if (binding.elements.size() == 1 &&
       read_non_descriptor_use(in, *binding.elements[0].buffer, pipeline))
      return;

   binding.descriptor.type = in.choose("a use such as storage", descriptor_types);
   if (binding.descriptor.type == DescriptorType::CombinedImageSampler) {
      in.expect("SAMPLER");
      const device::Sampler& sampler = reader.find(reader.script.samplers, "sampler");
      for (DescriptorElement& element : binding.elements)
         element.sampler = sampler;
   }
   read_set_and_binding(in, std::move(binding), pipeline);
}

} // namespace halfpipe::scripts::amber
