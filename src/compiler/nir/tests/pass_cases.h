// A file of pass tests. docs/ir-text.md describes the format.

#pragma once

#include <string>
#include <vector>

namespace halfpipe::nir {

struct PassCase {
   std::string name;
   unsigned line = 0;
   std::vector<std::string> passes;
   bool is_inexact = false;
   std::string input;
   unsigned input_line = 0;
   std::string expected;
   size_t expected_offset = 0; ///< In the file.
};

/// Throws an Error that names the line.
std::vector<PassCase> read_pass_cases(const std::string& text, const std::string& file);

} // namespace halfpipe::nir
