#pragma once

#include "tools/load.h"

namespace halfpipe::tools {

/// The pipelines of Fossilize archives that make one database. Each is named FILE:hash, after the
/// first file that has it. Throws an Error.
std::vector<PipelineInput> archived_pipelines(std::span<const SourceFile> sources);

} // namespace halfpipe::tools
