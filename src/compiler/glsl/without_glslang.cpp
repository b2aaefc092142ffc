// Takes the place of the files that call glslang and SPIRV-Tools, in a build that leaves them out.

#include "compiler/glsl/assemble.h"
#include "compiler/glsl/translate.h"
#include "util/error.h"

namespace halfpipe::glsl {

namespace {

[[noreturn]] void refuse_glsl(const Unit& unit)
{
   throw Unsupported("this halfpipe cannot read GLSL: it was built with -Dglslang=disabled",
                     unit.source.file);
}

} // namespace

std::vector<Editor> translate(std::span<Unit> units)
{
   refuse_glsl(units.front());
}

std::string preprocess(Unit& unit)
{
   refuse_glsl(unit);
}

std::vector<uint32_t> assemble_spirv(std::string_view, const std::string& file, unsigned,
                                     std::optional<unsigned>)
{
   throw Unsupported("this halfpipe cannot read SPIR-V text: it was built with -Dglslang=disabled",
                     file);
}

bool is_valid_spirv(std::span<const uint32_t>)
{
   throw Unsupported("this halfpipe cannot validate SPIR-V: it was built with -Dglslang=disabled");
}

} // namespace halfpipe::glsl
