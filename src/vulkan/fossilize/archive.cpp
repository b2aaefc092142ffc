#include "vulkan/fossilize/archive.h"

#include "util/checked_json.h"
#include "vulkan/shader_state.h"

#include <vulkan/vulkan_core.h>

namespace halfpipe::fossilize {
namespace {

using Json = nlohmann::json;

// Many objects may name one record, so these bound the work that a small archive can ask for.
constexpr size_t max_json_bytes = 1 << 20;
constexpr size_t max_sets = 32;
constexpr size_t max_color_attachments = 8;

/// A member that Fossilize leaves out when it is empty.
const Json& optional(const Json& object, const char* key)
{
   static const Json absent;
   return object.contains(key) ? object[key] : absent;
}

bool is_set(const Json& object, const char* key)
{
   return object.contains(key) && whole_field(object, key) != 0;
}

/// A shader module's record has its code after the JSON and a zero byte.
Json json_of(std::string_view payload)
{
   const std::string_view text = payload.substr(0, payload.find('\0'));
   if (text.size() > max_json_bytes)
      fail("a record has {} bytes of JSON, and the limit is {}", text.size(), max_json_bytes);
   return parse_json(text);
}

class Loader {
public:
   Loader(const Archive& archive, Modules& modules) : archive_(archive), modules_(modules) {}

   Pipeline load(const std::string& hash) &&
   {
      const bool is_compute = archive_.find(Tag::ComputePipeline, hash);
      const Json info = object(is_compute ? Tag::ComputePipeline : Tag::GraphicsPipeline, hash);
      if (is_compute)
         read_stage(info.at("stage"));
      else
         read_graphics(info);
      result_.key.dispatch_base = info.contains("flags") && (whole_field(info, "flags") &
                                                             VK_PIPELINE_CREATE_DISPATCH_BASE_BIT);
      read_layout(object(Tag::PipelineLayout, info.at("layout")));
      return std::move(result_);
   }

private:
   std::string payload(Tag tag, const std::string& hash) const
   {
      const Record* record = archive_.find(tag, hash);
      if (!record)
         fail("{} is not among the archive's {}", hash, section_of(tag));
      return record->payload();
   }

   Json object(Tag tag, const std::string& hash) const
   {
      return std::move(json_of(payload(tag, hash)).at(section_of(tag)).at(hash));
   }

   std::vector<uint32_t> read_module(const std::string& hash) const
   {
      const std::string bytes = payload(Tag::ShaderModule, hash);
      const Json json = json_of(bytes);
      const Json& info = json.at(section_of(Tag::ShaderModule)).at(hash);
      const std::string_view code = std::string_view(bytes).substr(bytes.find('\0') + 1);
      const size_t offset = whole_field(info, "varintOffset", 0, code.size());
      std::vector<uint32_t> words =
         decode_varints(code.substr(offset, whole_field(info, "varintSize")));
      if (const size_t size = whole_field(info, "codeSize"); size != 4 * words.size())
         fail("shader module {} has {} bytes instead of {}", hash, 4 * words.size(), size);
      return words;
   }

   void read_stage(const Json& info)
   {
      StageSource stage = {.stage = vulkan::to_stage(whole_field(info, "stage")),
                           .entry_point = info.at("name")};
      if (std::ranges::count(result_.stages, stage.stage, &StageSource::stage))
         fail("the pipeline has two shaders of one stage");
      stage.spirv = modules_.emplace_back(read_module(info.at("module")));
      const Json& constants = optional(info, "specializationInfo");
      if (constants.contains("mapEntries")) {
         const std::vector<uint8_t> data = decode_base64(constants.at("data").get<std::string>());
         for (const Json& entry : optional_list(constants, "mapEntries")) {
            const uint32_t id = whole_field(entry, "constantID");
            const uint32_t offset = whole_field(entry, "offset");
            stage.specialization.push_back(
               vulkan::to_spec_constant(id, data, offset, whole_field(entry, "size")));
         }
      }
      result_.stages.push_back(std::move(stage));
   }

   void read_layout(const Json& info)
   {
      PipelineLayout& layout = result_.layout;
      for (const Json& range : optional_list(info, "pushConstantRanges")) {
         const uint32_t offset = whole_field(range, "offset");
         const uint32_t end = offset + whole_field(range, "size", 0, UINT32_MAX - offset);
         layout.push_constant_bytes = std::max(layout.push_constant_bytes, end);
      }
      const Json::array_t& sets = optional_list(info, "setLayouts");
      if (sets.size() > max_sets)
         unsupported("the layout has {} sets, and the limit is {}", sets.size(), max_sets);
      for (uint32_t set = 0; set < sets.size(); ++set)
         read_set_layout(set, object(Tag::SetLayout, sets[set]));
   }

   void read_set_layout(uint32_t set, const Json& info)
   {
      for (const Json& binding : optional_list(info, "bindings")) {
         const uint32_t type = whole_field(binding, "descriptorType");
         if (type > VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT)
            unsupported("VkDescriptorType {} is not supported", type);
         if (const uint32_t count = whole_field(binding, "descriptorCount")) {
            result_.layout.bindings.push_back(
               {set, whole_field(binding, "binding"), static_cast<DescriptorType>(type), count});
         }
      }
   }

   void read_graphics(const Json& info)
   {
      const bool rasterizes =
         !is_set(optional(info, "rasterizationState"), "rasterizerDiscardEnable");
      for (const Json& stage : optional_list(info, "stages")) {
         if (rasterizes || whole_field(stage, "stage") != VK_SHADER_STAGE_FRAGMENT_BIT)
            read_stage(stage);
      }

      const Json pass = object(Tag::RenderPass, info.at("renderPass"));
      const size_t subpass = whole_field(info, "subpass");
      for (const Json& link : optional_list(pass, "pNext")) {
         if (!optional_list(link, "viewMasks").empty())
            result_.key.multiview = whole_number(link["viewMasks"].at(subpass), "a view mask") != 0;
      }
      if (rasterizes)
         read_outputs(pass.at("subpasses").at(subpass), info);
   }

   void read_outputs(const Json& subpass, const Json& info)
   {
      const Json& multisample = optional(info, "multisampleState");
      vulkan::OutputState state = {.alpha_to_coverage =
                                      is_set(multisample, "alphaToCoverageEnable")};
      const Json::array_t& colors = optional_list(subpass, "colorAttachments");
      if (colors.size() > max_color_attachments)
         unsupported("a subpass has more than {} colour attachments", max_color_attachments);
      for (size_t i = 0; i < colors.size(); ++i)
         state.color_attachments |= (whole_field(colors[i], "attachment") != VK_ATTACHMENT_UNUSED)
                                    << i;
      if (is_set(multisample, "sampleShadingEnable")) {
         state.samples = whole_field(multisample, "rasterizationSamples");
         state.min_sample_shading = multisample.at("minSampleShading");
      }
      const Json::array_t& blending =
         optional_list(optional(info, "colorBlendState"), "attachments");
      if ((state.color_attachments & 1) && !blending.empty() &&
          is_set(blending[0], "blendEnable")) {
         for (const char* name : {"srcColorBlendFactor", "dstColorBlendFactor",
                                  "srcAlphaBlendFactor", "dstAlphaBlendFactor"})
            state.blend_factors.push_back(whole_field(blending[0], name));
      }
      vulkan::apply(state, result_.key);
   }

   const Archive& archive_;
   Modules& modules_;
   Pipeline result_;
};

} // namespace

Archive::Archive(std::string bytes) : bytes_(std::move(bytes))
{
   const Records split = split_records(bytes_);
   cut_short_ = split.cut_short;
   for (const Record& record : split.records) {
      const bool is_new = records_.emplace(std::pair(record.tag, record.hash), record).second;
      if (is_new && (record.tag == Tag::GraphicsPipeline || record.tag == Tag::ComputePipeline))
         pipelines_.push_back(record.hash);
   }
}

const Record* Archive::find(Tag tag, const std::string& hash) const
{
   const auto found = records_.find({tag, hash});
   return found == records_.end() ? nullptr : &found->second;
}

Pipeline Archive::load(const std::string& hash, Modules& modules) const
try {
   Pipeline loaded = Loader(*this, modules).load(hash);
   // The application's record sorts first.
   if (const Record& first = records_.begin()->second; first.tag == Tag::Application) {
      loaded.key.robust_buffer_access =
         is_set(optional(json_of(first.payload()), "physicalDeviceFeatures"), "robustBufferAccess");
   }
   return loaded;
} catch (const Json::exception& error) {
   fail("a record is malformed: {}", error.what());
}

} // namespace halfpipe::fossilize
