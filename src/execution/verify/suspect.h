// Where machine code first goes wrong, when its outputs differ from those of its IR.

#pragma once

#include "execution/interpreter/engine.h"

#include <functional>

namespace halfpipe::verify {

/// Runs the IR, and collects every value that each invocation computes. Then runs the machine code,
/// and names the first instruction that computes an IR result but gives none of those values. `run`
/// must give each engine the same inputs.
///
/// The answer is only a hint. The fault lies at that instruction or before it, unless the backend
/// has rewritten the arithmetic.
std::optional<std::string>
find_suspect(const pipeline::Unit& unit,
             const std::function<CompiledPipeline(const pipeline::Unit&)>& generate_code,
             interp::Options options, const std::function<void(device::Engine&)>& run);

} // namespace halfpipe::verify
