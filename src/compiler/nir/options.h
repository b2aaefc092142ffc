#pragma once

#include "compiler/nir/target.h"

namespace halfpipe::nir {

/// The target, and the user's choices that passes must know. halfpipe::Options explains those.
struct Options {
   Target target;
   bool mediump_16bit_alu = true;
   bool preserve_mediump = false;
   bool narrow_everything = false;
};

} // namespace halfpipe::nir
