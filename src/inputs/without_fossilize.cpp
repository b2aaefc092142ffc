// Takes the place of from_fossilize.cpp in a build that leaves Vulkan out.

#include "inputs/languages.h"
#include "util/error.h"

namespace halfpipe::inputs {

std::vector<PipelineInput> archived_pipelines(std::span<const SourceFile> sources,
                                              const WarningHandler&)
{
   throw Unsupported(
      "this halfpipe cannot read Fossilize archives: it was built with -Ddriver=disabled",
      sources[0].path);
}

} // namespace halfpipe::inputs
