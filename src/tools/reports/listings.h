// IR, machine code and statistics as plain text.

#pragma once

#include "pipeline/pipeline.h"

namespace halfpipe::tools {

/// The text form of every stage.
std::string ir_text(const pipeline::Unit& unit);

/// A line for each program, and a listing of each.
std::string shader_db_lines(const std::string& name, const CompiledPipeline& compiled);
std::string listings(const std::string& name, const CompiledPipeline& compiled);

} // namespace halfpipe::tools
