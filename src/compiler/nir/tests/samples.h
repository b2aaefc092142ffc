// Inputs that are likely to show a fault in arithmetic, whether it reads them as integers or
// floats.

#pragma once

#include "compiler/nir/tests/circuit.h"
#include "execution/verify/random.h"

namespace halfpipe::nir {

using verify::Random;

/// A boundary value, one near it, or a random one.
uint64_t draw_value(Random& random, unsigned size);

/// A column for each size. In some rows a value is derived from the others, so that sums cancel and
/// quotients come out nearly whole.
std::vector<Column> draw_inputs(Random& random, std::span<const uint8_t> sizes, size_t rows);

/// Every combination.
std::vector<Column> all_inputs(std::span<const uint8_t> sizes);

/// As in "0x3c00, 0x1".
std::string describe_row(std::span<const Column> columns, size_t row);

} // namespace halfpipe::nir
