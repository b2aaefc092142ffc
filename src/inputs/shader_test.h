// piglit's .shader_test files, which shader-db uses too: an OpenGL program in sections, and perhaps
// commands that run it.

#pragma once

#include "compiler/glsl/glsl.h"

namespace halfpipe::inputs {

/// A view of part of a file.
struct NamedSection {
   std::string_view name;
   std::string_view text;
   unsigned header_line = 0;
};

/// Throws an Error with the file and line.
std::vector<NamedSection> split_sections(std::string_view text, const std::string& file);

struct Section {
   std::string text;
   unsigned first_line = 0; ///< 0 if the file has no such section.
};

struct ShaderTest {
   std::string file;
   glsl::Version version; ///< For the shaders that have no #version.
   uint32_t width = 250;
   uint32_t height = 250;
   std::vector<glsl::Source> sources;
   Section vertex_data;
   Section commands;
};

/// Throws an Error with the file and line, which is Unsupported for a stage that we do not have.
ShaderTest parse_shader_test(std::string_view text, const std::string& file);

/// The result's pipeline() is ready for halfpipe::compile, layout and key included. The dialect and
/// the default version are the file's, whatever `options` says.
glsl::Program compile_shader_test(const ShaderTest& test, glsl::Options options = {});

} // namespace halfpipe::inputs
