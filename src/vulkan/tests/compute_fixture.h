// A device on which to run one compute shader.

#pragma once

#include "vulkan/tests/client.h"

namespace halfpipe::test {

class Computer : public Client {
public:
   using Client::Client;

   /// Runs GLSL that has `uint words[]` at binding 0, and `others` after it. Gives the words.
   Words compute(const std::string& glsl, const Words& words, std::vector<Descriptor> others = {},
                 const ComputeOptions& options = {}, uint32_t workgroups = 1)
   {
      const Buffer data = buffer(words);
      others.insert(others.begin(),
                    {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, {data.handle, 0, VK_WHOLE_SIZE}});
      const Layout bound = layout(others);
      const size_t after_extensions = glsl.find('\n', glsl.rfind("#extension")) + 1;
      const std::string source = std::string(glsl).insert(
         after_extensions, "layout(binding = 0) buffer Words { uint words[]; };\n");
      const VkPipeline pipeline =
         compute_pipeline(spirv(Stage::Compute, source, 6), bound, options);
      run([&](VkCommandBuffer commands) { dispatch(commands, pipeline, bound, workgroups); });
      return data.read();
   }
};

} // namespace halfpipe::test
