// Takes the place of the files that call glslang and SPIRV-Tools, in a build that leaves them out.

#include "compiler/glsl/assemble.h"
#include "compiler/glsl/translate.h"
#include "util/error.h"

namespace halfpipe::glsl {

Translation translate(std::span<const Source> sources, Dialect, const Options&)
{
   throw Unsupported("this halfpipe cannot read GLSL: it was built with -Dglslang=disabled",
                     sources.front().file);
}

std::vector<uint32_t> assemble_spirv(std::string_view, const std::string& file, unsigned, unsigned)
{
   throw Unsupported("this halfpipe cannot read SPIR-V text: it was built with -Dglslang=disabled",
                     file);
}

} // namespace halfpipe::glsl
