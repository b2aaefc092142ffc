#include "reflect.h"

#include <spirv_cross/spirv_cross_c.h>

#include <algorithm>
#include <memory>
#include <span>
#include <stdexcept>

namespace vk_compile {
namespace {

/// The descriptors that a runtime-sized array is given.
constexpr uint32_t unsized_array_length = 1024;
constexpr VkShaderStageFlags tessellation_stages =
   VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT | VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT;

class Reflector {
public:
   explicit Reflector(const Stage& stage) : stage_(stage.bit)
   {
      spvc_context context = nullptr;
      spvc_context_create(&context);
      context_.reset(context);
      spvc_parsed_ir ir;
      require(spvc_context_parse_spirv(context, stage.code.data(), stage.code.size(), &ir));
      require(spvc_context_create_compiler(context, SPVC_BACKEND_NONE, ir,
                                           SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler_));
      require(spvc_compiler_create_shader_resources(compiler_, &resources_));
   }

   std::string entry_point() const
   {
      const spvc_entry_point* entries;
      size_t n;
      require(spvc_compiler_get_entry_points(compiler_, &entries, &n));
      if (n != 1)
         throw std::runtime_error("expected exactly one entry point");
      return entries[0].name;
   }

   void add_to(Interface& io) const
   {
      add_bindings(io, SPVC_RESOURCE_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER);
      add_bindings(io, SPVC_RESOURCE_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
      add_bindings(io, SPVC_RESOURCE_TYPE_SUBPASS_INPUT, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT);
      add_bindings(io, SPVC_RESOURCE_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE);
      add_bindings(io, SPVC_RESOURCE_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER);
      add_bindings(io, SPVC_RESOURCE_TYPE_SEPARATE_IMAGE, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE);
      add_bindings(io, SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS, VK_DESCRIPTOR_TYPE_SAMPLER);

      for (const auto& resource : list(SPVC_RESOURCE_TYPE_PUSH_CONSTANT)) {
         size_t size = 0;
         require(
            spvc_compiler_get_declared_struct_size(compiler_, type(resource.base_type_id), &size));
         io.push.stageFlags |= stage_;
         io.push.size = std::max(io.push.size, static_cast<uint32_t>((size + 3) & ~size_t{3}));
      }
      for (const auto& resource : list(SPVC_RESOURCE_TYPE_SUBPASS_INPUT)) {
         spvc_type texel = type(spvc_type_get_image_sampled_type(type(resource.base_type_id)));
         io.input_attachments[decoration(resource, SpvDecorationInputAttachmentIndex)] = {
            numeric(texel), 4};
      }
      if (stage_ == VK_SHADER_STAGE_VERTEX_BIT)
         add_slots(io.attributes, SPVC_RESOURCE_TYPE_STAGE_INPUT);
      if (stage_ == VK_SHADER_STAGE_FRAGMENT_BIT)
         add_slots(io.colors, SPVC_RESOURCE_TYPE_STAGE_OUTPUT);
      add_topology(io);
   }

private:
   void require(spvc_result result) const
   {
      if (result != SPVC_SUCCESS)
         throw std::runtime_error(std::string("reflection: ") +
                                  spvc_context_get_last_error_string(context_.get()));
   }

   std::span<const spvc_reflected_resource> list(spvc_resource_type kind) const
   {
      const spvc_reflected_resource* items;
      size_t n;
      require(spvc_resources_get_resource_list_for_type(resources_, kind, &items, &n));
      return {items, n};
   }

   spvc_type type(spvc_type_id id) const { return spvc_compiler_get_type_handle(compiler_, id); }

   uint32_t decoration(const spvc_reflected_resource& resource, SpvDecoration d) const
   {
      return spvc_compiler_get_decoration(compiler_, resource.id, d);
   }

   static Numeric numeric(spvc_type t)
   {
      switch (spvc_type_get_basetype(t)) {
      case SPVC_BASETYPE_INT16:
      case SPVC_BASETYPE_INT32: return Numeric::Sint;
      case SPVC_BASETYPE_UINT16:
      case SPVC_BASETYPE_UINT32: return Numeric::Uint;
      default: return Numeric::Float;
      }
   }

   uint32_t array_elements(spvc_type t) const
   {
      uint32_t total = 1;
      for (unsigned i = 0; i < spvc_type_get_num_array_dimensions(t); ++i) {
         uint32_t length = spvc_type_get_array_dimension(t, i);
         if (!spvc_type_array_dimension_is_literal(t, i))
            length = spvc_constant_get_scalar_u32(
               spvc_compiler_get_constant_handle(compiler_, length), 0, 0);
         total *= length ? length : unsized_array_length;
      }
      return total;
   }

   void add_bindings(Interface& io, spvc_resource_type kind, VkDescriptorType descriptor) const
   {
      const bool storage = kind == SPVC_RESOURCE_TYPE_STORAGE_IMAGE;
      const bool image = storage || kind == SPVC_RESOURCE_TYPE_SAMPLED_IMAGE ||
                         kind == SPVC_RESOURCE_TYPE_SEPARATE_IMAGE;
      for (const auto& resource : list(kind)) {
         VkDescriptorType actual = descriptor;
         if (image && spvc_type_get_image_dimension(type(resource.base_type_id)) == SpvDimBuffer)
            actual = storage ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
                             : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;

         const uint32_t number = decoration(resource, SpvDecorationBinding);
         auto& binding = io.sets[decoration(resource, SpvDecorationDescriptorSet)][number];
         if (binding.descriptorCount && binding.descriptorType != actual) {
            // HLSL declares a combined image sampler as an image and a sampler on one binding.
            if (!is_sampling_part(actual) || !is_sampling_part(binding.descriptorType))
               throw std::runtime_error("two descriptor types on binding " +
                                        std::to_string(number));
            actual = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
         }
         binding.binding = number;
         binding.descriptorType = actual;
         binding.descriptorCount =
            std::max(binding.descriptorCount, array_elements(type(resource.type_id)));
         binding.stageFlags |= stage_;
      }
   }

   // Stages must be added in pipeline order.
   void add_topology(Interface& io) const
   {
      if (stage_ & tessellation_stages) {
         io.topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
         if (!io.patch_vertices) // either stage may declare it
            io.patch_vertices =
               spvc_compiler_get_execution_mode_argument(compiler_, SpvExecutionModeOutputVertices);
      } else if (stage_ == VK_SHADER_STAGE_GEOMETRY_BIT &&
                 io.topology != VK_PRIMITIVE_TOPOLOGY_PATCH_LIST) {
         const std::map<SpvExecutionMode, VkPrimitiveTopology> lists = {
            {SpvExecutionModeInputPoints, VK_PRIMITIVE_TOPOLOGY_POINT_LIST},
            {SpvExecutionModeInputLines, VK_PRIMITIVE_TOPOLOGY_LINE_LIST},
            {SpvExecutionModeInputLinesAdjacency, VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY},
            {SpvExecutionModeInputTrianglesAdjacency,
             VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY}};
         const SpvExecutionMode* modes;
         size_t n;
         require(spvc_compiler_get_execution_modes(compiler_, &modes, &n));
         for (SpvExecutionMode mode : std::span(modes, n))
            if (lists.contains(mode))
               io.topology = lists.at(mode);
      }
   }

   static bool is_sampling_part(VkDescriptorType t)
   {
      return t == VK_DESCRIPTOR_TYPE_SAMPLER || t == VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE ||
             t == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
   }

   void add_slots(std::map<uint32_t, Slot>& slots, spvc_resource_type kind) const
   {
      for (const auto& resource : list(kind)) {
         spvc_type t = type(resource.type_id);
         const uint32_t first = decoration(resource, SpvDecorationLocation);
         const uint32_t components =
            decoration(resource, SpvDecorationComponent) + spvc_type_get_vector_size(t);
         for (uint32_t i = 0; i < array_elements(t) * spvc_type_get_columns(t); ++i) {
            Slot& slot = slots[first + i];
            slot = {numeric(t), std::max(slot.components, components)};
         }
      }
   }

   VkShaderStageFlagBits stage_;
   std::unique_ptr<spvc_context_s, decltype(&spvc_context_destroy)> context_{nullptr,
                                                                             spvc_context_destroy};
   spvc_compiler compiler_ = nullptr;
   spvc_resources resources_ = nullptr;
};

} // namespace

std::string reflect(const Stage& stage, Interface& io)
{
   const Reflector reflector(stage);
   reflector.add_to(io);
   return reflector.entry_point();
}

} // namespace vk_compile
