#include "executables.h"

#include <cstdio>
#include <fstream>
#include <string_view>

#define DEVICE_FUNCTION(device, name)                                                              \
   reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr(device, #name))

namespace vk_compile {
namespace {

std::string value_of(const VkPipelineExecutableStatisticKHR& s)
{
   switch (s.format) {
   case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR: return std::to_string(s.value.b32);
   case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_FLOAT64_KHR: return std::to_string(s.value.f64);
   default: return std::to_string(s.value.i64); // Turnip passes -1 as an unsigned value
   }
}

std::string assembly_of(VkDevice device, const VkPipelineExecutableInfoKHR& executable)
{
   auto query = DEVICE_FUNCTION(device, vkGetPipelineExecutableInternalRepresentationsKHR);
   auto forms =
      enumerate([&](auto n, auto p) { query(device, &executable, n, p); },
                VkPipelineExecutableInternalRepresentationKHR{
                   .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR});
   for (auto& form : forms) {
      if (!form.isText || !std::string_view(form.name).ends_with("Assembly"))
         continue;
      std::string text(form.dataSize, '\0');
      form.pData = text.data();
      uint32_t n = count(forms);
      query(device, &executable, &n, forms.data());
      return text.c_str();
   }
   return {};
}

} // namespace

void report_executables(VkDevice device, const PreparedPipeline& prepared, const std::string& name,
                        const std::string& listings)
{
   VkPipelineCreateFlags flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
   if (!listings.empty())
      flags |= VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
   Cleanup scope;
   VkPipelineInfoKHR info{.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR,
                          .pipeline = prepared.compile(flags, scope)};

   const auto executables = enumerate(
      [&](auto n, auto p) {
         DEVICE_FUNCTION(device, vkGetPipelineExecutablePropertiesKHR)(device, &info, n, p);
      },
      VkPipelineExecutablePropertiesKHR{.sType =
                                           VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR});
   for (uint32_t i = 0; i < executables.size(); ++i) {
      VkPipelineExecutableInfoKHR executable{.sType =
                                                VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                             .pipeline = info.pipeline,
                                             .executableIndex = i};
      const auto statistics = enumerate(
         [&](auto n, auto p) {
            DEVICE_FUNCTION(device, vkGetPipelineExecutableStatisticsKHR)
            (device, &executable, n, p);
         },
         VkPipelineExecutableStatisticKHR{.sType =
                                             VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR});
      std::printf("stats\t%s\t%s", name.c_str(), executables[i].name);
      for (const auto& s : statistics)
         std::printf("\t%s=%s", s.name, value_of(s).c_str());
      std::printf("\n");
      if (!listings.empty())
         std::ofstream(listings, std::ios::app)
            << "; executable " << name << ' ' << executables[i].name << '\n'
            << assembly_of(device, executable) << '\n';
   }
}

} // namespace vk_compile
