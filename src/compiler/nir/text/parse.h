#pragma once

#include "compiler/nir/shader.h"

#include <string_view>

namespace halfpipe::nir {

/// The shaders of a text, exactly as it gives them, and validated. Options that the text states
/// override `options`. Throws an Error that names `file` and the line.
std::vector<Shader> parse(std::string_view text, const std::string& file,
                          const Options& options = {}, unsigned first_line = 1);

} // namespace halfpipe::nir
