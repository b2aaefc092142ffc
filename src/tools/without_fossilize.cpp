// Takes the place of load_archive.cpp in a build that leaves Vulkan out.

#include "tools/load_archive.h"
#include "util/error.h"

namespace halfpipe::tools {

std::vector<PipelineInput> archived_pipelines(std::span<const SourceFile> sources)
{
   throw Unsupported(
      "this halfpipe cannot read Fossilize archives: it was built with -Ddriver=disabled",
      sources[0].path);
}

} // namespace halfpipe::tools
