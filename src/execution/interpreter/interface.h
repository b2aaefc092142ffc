// What the shaders of a unit exchange with the device's fixed functions. It is found from the input
// and output variables, or from the instructions that lowering puts in their place.

#pragma once

#include "compiler/nir/variable_layout.h"
#include "execution/device/engine.h"
#include "pipeline/pipeline.h"

namespace halfpipe::interp {

/// A scalar of an input or an output variable.
struct InterfaceField : nir::ScalarField {
   nir::VariableId variable;
};

std::vector<InterfaceField> interface_fields(const nir::Shader& shader, nir::Mode mode);

/// The weights for an input that is not flat, at the place that `sampling` names.
device::Barycentric barycentric_for(const nir::Interface& interface, nir::Sampling sampling);
/// Where an input variable is interpolated when it is simply loaded.
nir::Sampling sampling_for(const nir::Interface& interface, const PipelineKey& key);

/// A bit for each attachment that a colour output variable at this location reaches.
uint32_t attachments_for(uint32_t location, const PipelineKey& key);

/// If the instruction reads a value that the rasterizer generates, which one.
std::optional<GeneratedVarying::Kind> generated_by(const nir::Instr& instr, const PipelineKey& key);

device::ShaderInterface describe(const pipeline::Unit& unit);

} // namespace halfpipe::interp
