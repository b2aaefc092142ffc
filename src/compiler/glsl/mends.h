// Where glslang refuses valid GLSL or translates it wrongly, these put it right. Each mend says
// which releases of glslang need it.

#pragma once

#include "compiler/glsl/editor.h"
#include "compiler/glsl/unit.h"

namespace halfpipe::glsl {

/// Before parsing: what glslang would accept and get wrong.
void mend_sources(std::span<Unit> units);

/// The part of that which is about constants. Literals are done in any text that glslang is given.
void mend_constants(Unit& unit);
void clamp_literals(const Tokens& tokens, TextEdits& edits);

/// After glslang has refused the unit with `error`. Returns whether the unit has changed, and so is
/// worth parsing again. Shaders that glslang accepts pay nothing for these.
bool mend_refusal(Unit& unit, const Error& error);

/// The part of that which is about #version and #extension, and so holds for the preprocessor too.
bool mend_directives(Unit& unit, const Error& error);

/// The part of that which replaces calls in constant expressions with their values.
bool fold_built_ins(Unit& unit);

/// On the SPIR-V. `unit` is one of the module's own.
void mend_module(Editor& module, const Unit& unit);

/// The part of that which takes RelaxedPrecision off the operations that have a highp operand.
void mend_precision(Editor& module);

/// Starts the name of a uniform that only carries the initializer of the one named by the rest.
constexpr std::string_view initializer_prefix = "halfpipe_initializer_of_";

} // namespace halfpipe::glsl
