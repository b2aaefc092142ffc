// Finds the declarations in GLSL text that take a precision qualifier, and edits those qualifiers.
//
// It only scans tokens, and does not parse. That is safe, because every edit is compiled and run
// before it is advised. If it mistakes something for a declaration, the edit either fails to
// compile or changes nothing.

#pragma once

#include "analysis/precision/workload.h"

namespace halfpipe::precision {

struct Declaration {
   uint32_t source = 0;
   unsigned line = 0;
   size_t begin = 0; ///< Of its qualifier, or of its type if it has none.
   size_t end = 0;   ///< Of its qualifier.
   std::string names;
   bool is_highp = false; ///< By its qualifier, or by a precision statement.
};

/// Declarations that must agree: a uniform or a varying in each stage, or a prototype and its body.
using DeclarationGroup = std::vector<Declaration>;

std::vector<DeclarationGroup> find_declarations(std::span<const Source> sources);

/// The sources with these declarations given this precision. Lines keep their numbers.
std::vector<Source> with_precision(std::span<const Source> sources,
                                   std::vector<Declaration> declarations,
                                   std::string_view precision);

/// Without its indentation. Empty if there is no such line.
std::string line_of(std::span<const Source> sources, const std::string& file, unsigned line);

} // namespace halfpipe::precision
