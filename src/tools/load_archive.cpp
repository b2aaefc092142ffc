#include "tools/load_archive.h"

#include "util/error.h"
#include "vulkan/fossilize/archive.h"

namespace halfpipe::tools {

std::vector<PipelineInput> archived_pipelines(const SourceFile& source)
{
   const auto archive = std::make_shared<const fossilize::Archive>(source.content);
   if (archive->is_cut_short())
      fmt::print(stderr, "{}: warning: its last record is cut short, and left out\n", source.path);
   std::vector<PipelineInput> inputs;
   for (const std::string& hash : archive->pipelines()) {
      const auto load = [archive, hash] {
         LoadedPipeline loaded;
         loaded.pipeline = archive->load(hash, loaded.modules);
         return loaded;
      };
      inputs.push_back({source.path + ':' + hash, load});
   }
   if (inputs.empty())
      fail("the archive holds no pipeline");
   return inputs;
}

} // namespace halfpipe::tools
