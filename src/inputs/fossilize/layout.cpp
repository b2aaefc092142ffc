#include "inputs/fossilize/layout.h"

#include "halfpipe/compiler.h"
#include "inputs/vulkan_state.h"

#include <vulkan/vulkan_core.h>

namespace halfpipe::fossilize {
namespace {

constexpr size_t max_sets = 32;

class LayoutReader {
public:
   LayoutReader(std::span<const StageSource> stages, const Objects& objects)
      : stages_(stages), objects_(objects)
   {
   }

   void add(const Json& info)
   {
      for (const Json& range : optional_list(info, "pushConstantRanges")) {
         const uint32_t offset = whole_field(range, "offset");
         const uint32_t end = offset + whole_field(range, "size", 0, UINT32_MAX - offset);
         layout.push_constant_bytes = std::max(layout.push_constant_bytes, end);
      }
      const Json::array_t& sets = optional_list(info, "setLayouts");
      if (sets.size() > max_sets)
         unsupported("the layout has {} sets, and the limit is {}", sets.size(), max_sets);
      for (uint32_t set = 0; set < sets.size(); ++set) {
         if (sets[set] != null_hash &&
             !std::ranges::count(layout.bindings, set, &DescriptorBinding::set))
            add_set(set, objects_.get(Tag::SetLayout, sets[set]));
      }
   }

   PipelineLayout layout;
   uint32_t update_after_bind_sets = 0;

private:
   void add_set(uint32_t set, const Json& info)
   {
      if (info.contains("flags") && inputs::is_updated_after_bind(whole_field(info, "flags")))
         update_after_bind_sets |= 1U << set;
      for (const Json& binding : optional_list(info, "bindings")) {
         if (whole_field(binding, "descriptorCount"))
            add_binding(set, binding);
      }
   }

   void add_binding(uint32_t set, const Json& info)
   {
      DescriptorBinding binding = {.set = set,
                                   .binding = whole_field(info, "binding"),
                                   .count = whole_field(info, "descriptorCount")};
      const uint32_t type = whole_field(info, "descriptorType");
      if (type <= VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT) {
         binding.type = static_cast<DescriptorType>(type);
         if (converts_ycbcr(info) && declared_type(binding))
            refuse(binding, "a sampler with a YCbCr conversion");
      } else if (type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
         binding.type = DescriptorType::UniformBuffer;
         binding.count = 1; // It was the size in bytes.
      } else {
         // A descriptor of any kind takes one entry of its table.
         const std::optional<DescriptorType> declared = declared_type(binding);
         if (declared && type != VK_DESCRIPTOR_TYPE_MUTABLE_EXT)
            refuse(binding, fmt::format("VkDescriptorType {}", type));
         binding.type = declared.value_or(DescriptorType::SampledImage);
      }
      layout.bindings.push_back(binding);
   }

   [[noreturn]] static void refuse(const DescriptorBinding& at, std::string_view what)
   {
      unsupported("set {}, binding {} has {}, which is not supported", at.set, at.binding, what);
   }

   bool converts_ycbcr(const Json& binding) const
   {
      const auto converts = [this](const Json& hash) {
         return hash != null_hash &&
                chained(objects_.get(Tag::Sampler, hash),
                        VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO);
      };
      return std::ranges::any_of(optional_list(binding, "immutableSamplers"), converts);
   }

   /// What the shaders declare at this set and binding. Few layouts need it, so it is reflected on
   /// demand.
   std::optional<DescriptorType> declared_type(const DescriptorBinding& binding)
   {
      if (!declared_)
         declared_ = reflect();
      const auto found = declared_->find({binding.set, binding.binding});
      return found == declared_->end() ? std::nullopt : std::optional(found->second);
   }

   using TypesByPlace = std::map<std::pair<uint32_t, uint32_t>, DescriptorType>;

   TypesByPlace reflect() const
   {
      const Result<PipelineLayout> declared = reflect_layout(stages_);
      if (declared.out_of_memory)
         throw std::bad_alloc();
      if (!declared.value)
         throw Error(declared.diagnostics.front().message);
      TypesByPlace types;
      for (const DescriptorBinding& each : declared.value->bindings)
         types.emplace(std::pair(each.set, each.binding), each.type);
      return types;
   }

   std::span<const StageSource> stages_;
   const Objects& objects_;
   std::optional<TypesByPlace> declared_;
};

} // namespace

void read_layout(std::span<const std::string> hashes, const Objects& objects, Pipeline& pipeline)
{
   LayoutReader reader(pipeline.stages, objects);
   for (const std::string& hash : hashes) {
      if (hash != null_hash)
         reader.add(objects.get(Tag::PipelineLayout, hash));
   }
   pipeline.layout = std::move(reader.layout);
   // A set beyond these bits is refused, if it has any binding.
   pipeline.key.update_after_bind_sets = static_cast<uint8_t>(reader.update_after_bind_sets);
}

} // namespace halfpipe::fossilize
