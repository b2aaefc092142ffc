#pragma once

#include "compiler/nir/instr.h"

namespace halfpipe::nir {
class Builder;
}

namespace halfpipe::nir::rules {

class LiveUses;

/// Which rules apply besides those of Build, which always do.
enum class Phase : uint8_t { Build, Approximate, Early, Lower, Late };

/// A pass gives this to its builder, so that its rules also apply to what other rules build.
struct Context {
   Phase phase = Phase::Build;
   const LiveUses* uses = nullptr; ///< For the early and the late rules.
   unsigned depth = 0;             ///< Of rules that are building their replacements.
};

/// Folds an ALU instruction, or builds the replacement of the first rule that it matches.
/// Returns none if it stays as it is.
Value simplify(Builder& b, const Instr& alu);

} // namespace halfpipe::nir::rules
