// A file of pass tests. docs/ir-text.md describes the format.

#pragma once

#include "halfpipe/compiler.h"

#include <string>
#include <vector>

namespace halfpipe::nir {

struct PassCase {
   std::string name;
   unsigned line = 0;
   std::vector<std::string> passes;
   PipelineKey key;
   Stress stress;
   bool is_inexact = false;
   bool is_binning = false; ///< The passes may drop the outputs that binning ignores.
   std::string input;
   unsigned input_line = 0;
   bool expects_no_change = false; ///< In place of `expected`.
   std::string expected;
   size_t expected_offset = 0; ///< In the file.
};

/// Throws an Error that names the line.
std::vector<PassCase> read_pass_cases(const std::string& text, const std::string& file);

} // namespace halfpipe::nir
