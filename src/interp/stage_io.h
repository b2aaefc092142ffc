// Inputs and outputs, between a wave and the vertices or quads that it works on.

#pragma once

#include "interp/wave.h"

namespace halfpipe::interp {

/// Fills the input variables of a wave that has just started.
void load_input_variables(Wave& wave);
/// Hands on the output variables of a wave that has ended.
void store_output_variables(Wave& wave);

device::Word read_attribute(const Wave& wave, uint32_t slot, unsigned fiber);
device::Word read_flat_input(const Wave& wave, uint32_t slot, unsigned fiber);
/// For a value that the rasterizer makes, before any pass has chosen a slot for it.
device::Word read_generated(const Wave& wave, GeneratedVarying::Kind kind, unsigned fiber);

/// From the pixel centre, or none if there is no such sample.
std::optional<std::array<float, 2>> sample_offset(const Wave& wave, Scalar sample);

} // namespace halfpipe::interp
