// The declarations in preprocessed GLSL, found by their shape. The text is taken to be valid: what
// is not will be refused by glslang.

#pragma once

#include "compiler/glsl/tokens.h"

namespace halfpipe::glsl {

/// The first token from `i` on that is not in square brackets.
size_t past_dimensions(const Tokens& code, size_t i);

/// In `float a[2] = x, b;`, each of `a[2] = x` and `b`. The fields index the tokens.
struct Declarator {
   size_t name = 0;
   size_t end = 0; ///< The comma or the semicolon.
};

/// Those of the statement that starts at `begin`. A function or a parameter has none.
std::vector<Declarator> declarators(const Tokens& code, size_t begin);

struct GlobalVariable {
   std::string_view name;
   std::string_view type;       ///< With any dimensions that follow it.
   std::string_view declarator; ///< From the name to the end of the initializer.
   std::string_view semicolon;
   bool is_uniform = false;
   bool has_binding = false;
   bool has_initializer = false;
};

std::vector<GlobalVariable> global_variables(const Tokens& code);

/// Whether the name at `i` is being declared, as a function or a variable, rather than used.
bool is_declared_at(const Tokens& code, size_t i);
bool declares(const Tokens& code, std::string_view name);

} // namespace halfpipe::glsl
