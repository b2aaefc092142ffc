// Where machine code first goes wrong, when its outputs differ from those of its IR.

#pragma once

#include "execution/interpreter/engine.h"

#include <functional>

namespace halfpipe::verify {

/// Names the first instruction that should give the result of an IR instruction, but gives a value
/// which that fiber never has in the interpreter. `run` runs an engine, on the same inputs at each
/// call. It is a hint: the fault lies there or before, unless the backend rewrote the arithmetic.
std::optional<std::string>
find_suspect(const pipeline::Unit& unit,
             const std::function<CompiledPipeline(const pipeline::Unit&)>& generate_code,
             interp::Options options, const std::function<void(device::Engine&)>& run);

} // namespace halfpipe::verify
