#pragma once

#include "compiler/nir/builder.h"

namespace halfpipe::nir {

/// The same bits, as scalars of another size, of which they must fill a whole number. The low bits
/// come first.
SmallVector<Value, 16> repack(Builder& b, std::span<const Value> scalars, unsigned bit_size);

} // namespace halfpipe::nir
