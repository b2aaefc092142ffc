// GLSL to SPIR-V. This layer alone knows OpenGL's names: the modules that it returns say everything
// by decoration, as docs/glsl.md describes.

#pragma once

#include "compiler/glsl/program_interface.h"
#include "halfpipe/compiler.h"

namespace halfpipe::glsl {

/// One compilation unit. A stage may have several.
struct Source {
   Stage stage = Stage::Vertex;
   std::string text;
   std::string file;
   unsigned first_line = 1; ///< The line of `file` on which `text` starts.
};

/// The last two differ only for a source with no #version.
enum class Dialect : uint8_t { Detect, Vulkan, OpenGl, OpenGlEs };

/// How the result d of a depth comparison fills the vec4 that shadow2D and its kin return.
enum class DepthMode : uint8_t {
   Luminance, ///< (d, d, d, 1)
   Intensity, ///< (d, d, d, d)
   Alpha,     ///< (0, 0, 0, d)
   Red,       ///< (d, 0, 0, 1)
};

struct Version {
   unsigned number = 110;
   bool es = false;

   friend bool operator==(Version, Version) = default;
};

struct Options {
   Dialect dialect = Dialect::Detect;
   std::vector<std::string> defines; ///< Each "NAME" or "NAME=VALUE".
   std::vector<std::string> include_folders;
   /// For a source with no #version. If unset, the dialect and the text decide.
   std::optional<Version> default_version;
   unsigned vulkan_spirv_minor = 5; ///< Vulkan's GLSL becomes SPIR-V 1.this.
   DepthMode depth_mode = DepthMode::Luminance;
};

struct CompiledStage {
   Stage stage = Stage::Vertex;
   std::vector<uint32_t> spirv;
   std::string name;
};

struct Program {
   std::vector<CompiledStage> stages; ///< In pipeline order.
   PipelineKey key;
   ProgramInterface interface; ///< Empty for Vulkan's GLSL.
   std::vector<Diagnostic> warnings;

   /// What halfpipe::compile takes. It points into this program, which must outlive it. The layout
   /// is reflected only for OpenGL, since a Vulkan application brings its own. Throws an Error.
   Pipeline pipeline() const;
};

/// Compiles and links the stages of one program. Throws an Error with the file and line of the
/// first fault. May be called from many threads at once.
Program compile(std::span<const Source> sources, const Options& options = {});

} // namespace halfpipe::glsl
