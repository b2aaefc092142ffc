// Small edits of text and of SPIR-V that the phones' extensions share.

#pragma once

#include "compiler/glsl/editor.h"
#include "compiler/glsl/unit.h"

namespace halfpipe::glsl {

/// Whether an #extension directive that the preprocessor keeps turns it on.
bool enables(Unit& unit, std::string_view extension);

/// Text of ours for the unit: on one line, so that lines keep their numbers, and without precision
/// qualifiers on the desktop, whose old versions have none.
std::string inserted_code(const Unit& unit, std::string_view code);

/// Whether the word at `i` stands alone in a `layout(...)`.
bool is_layout_qualifier(const Tokens& code, size_t i);
/// Removes such a word, and the `layout()` too if that leaves it empty.
void remove_layout_qualifier(const Tokens& code, size_t i, TextEdits& edits);

/// The variable that has this name, if the module has one.
std::optional<Editor::Variable> find_variable(const Editor& module, std::string_view name);

/// A pointer to element `index` of an array, which is defined just before `before`.
uint32_t element_pointer(Editor& module, Instruction before, const Editor::Variable& array,
                         uint32_t index);

/// The components of a four-component vector from `first` on, as a value of the scalar or vector
/// `type`.
uint32_t some_components(Editor& module, Instruction before, uint32_t vector, uint32_t type,
                         uint32_t first = 0);

} // namespace halfpipe::glsl
