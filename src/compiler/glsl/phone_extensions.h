// Extensions of GLSL that phones have and glslang does not. Their text is rewritten as plain GLSL
// before glslang sees it. Reads of the framebuffer become input attachments in the SPIR-V, which is
// how a tiled GPU does them.

#pragma once

#include "compiler/glsl/editor.h"
#include "compiler/glsl/unit.h"

namespace halfpipe::glsl {

/// A variable of the fragment shader that starts with the contents of an attachment.
struct FetchedVariable {
   std::string name;
   /// The first that it reads, as Resource::attachment. An output reads those at its own location.
   std::optional<uint32_t> attachment;
   bool is_coherent = true;
};

/// What the rewritten text leaves for the SPIR-V and the ProgramInterface.
struct PhoneFeatures {
   std::vector<FetchedVariable> fetched;
   std::vector<std::string> yuv_samplers;
   bool has_yuv_output = false;
   uint32_t blend_equations = 0; ///< As in ProgramInterface.
};

/// Defines the extensions' macros. It must come before anything expands the unit.
void offer_phone_extensions(Unit& unit);

/// Whether the word is one that only OpenGL's forms of these extensions have.
bool is_phone_word(std::string_view word);

PhoneFeatures rewrite_phone_extensions(std::span<Unit> units);

/// Comes after the outputs have locations and the other resources have bindings.
void link_phone_features(const PhoneFeatures& features, std::span<Editor> modules,
                         ProgramInterface& interface);

// The parts of those steps, each in a file of its own.

void rewrite_framebuffer_fetch(Unit& unit, PhoneFeatures& features);
void rewrite_yuv_target(Unit& unit, PhoneFeatures& features);
void rewrite_advanced_blending(std::span<Unit> units, PhoneFeatures& features);
void read_attachments(std::span<const FetchedVariable> fetched, Editor& module,
                      ProgramInterface& interface);
void blend_color_output(Editor& module);

} // namespace halfpipe::glsl
