#pragma once

#include "compiler/nir/shader.h"

#include <string_view>

namespace halfpipe::pipeline {

/// Throws if the shader holds something that the pass cannot take, and says what to run first.
void check_prerequisites(std::string_view pass, const nir::Shader& shader);

} // namespace halfpipe::pipeline
