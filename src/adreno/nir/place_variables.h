#pragma once

#include "adreno/nir/address.h"
#include "halfpipe/program.h"

namespace halfpipe::nir {

/// Gives an address to each variable that is accessed, and grows the shader's arrays, constant
/// data, shared and scratch memory to hold them.
Placement place_variables(Shader& shader, std::span<const DescriptorSlot> descriptors,
                          uint32_t registers);

} // namespace halfpipe::nir
