// What `compile` says about its result, to a person and to a program.

#pragma once

#include "halfpipe/program.h"

namespace halfpipe::tools {

std::string describe_as_text(const std::string& name, const CompiledPipeline& compiled);
std::string describe_as_json(const std::string& name, const CompiledPipeline& compiled);

} // namespace halfpipe::tools
