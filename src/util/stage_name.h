#pragma once

#include "halfpipe/pipeline.h"

namespace halfpipe {

/// As messages and reports say it.
constexpr const char* stage_name(Stage stage)
{
   return stage == Stage::Vertex ? "vertex" : stage == Stage::Fragment ? "fragment" : "compute";
}

} // namespace halfpipe
