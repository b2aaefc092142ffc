#pragma once

#include "compiler/nir/pass.h"

namespace halfpipe::adreno {

extern const nir::TargetPasses passes;

} // namespace halfpipe::adreno
