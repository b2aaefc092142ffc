#pragma once

#include "tools/load.h"

namespace halfpipe::tools {

/// The pipelines of a Fossilize archive, each named FILE:hash. Throws an Error.
std::vector<PipelineInput> archived_pipelines(const SourceFile& source);

} // namespace halfpipe::tools
