#include "adreno/compiler/backend.h"

#include "util/error.h"

namespace halfpipe::adreno {

void prepare(nir::Shader&, const Options&) {}

std::vector<Program> compile(std::span<const nir::Shader>, const Options&)
{
   unsupported("this build cannot generate machine code");
}

} // namespace halfpipe::adreno
