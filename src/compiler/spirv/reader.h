// SPIR-V to NIR. docs/spirv.md says what is read, and what it becomes.

#pragma once

#include "compiler/nir/builder.h"

namespace halfpipe::spirv {

class Instruction;
class Module;
struct Origins;
class Specialization;

/// Reads one entry point, and the functions and variables that it reaches.
///
/// Throws Unsupported for a feature that the compiler or the target lacks, and Error for a faulty
/// module. Faults that only a whole function shows, such as a use that its definition does not
/// dominate, are left to nir::validate, which the caller runs once.
nir::Shader read(const StageSource& source, const nir::Options& options = {},
                 nir::Builder::Style style = nir::Builder::Style::Simplify,
                 Conventions conventions = Conventions::Vulkan);

/// The same for a shader that will be written as SPIR-V again. Nothing in its IR is particular to
/// a GPU: carrier.h says how. Execution modes are left to the writer, which copies them.
nir::Shader read_for_writing(const Module& module, Instruction entry_point,
                             const Specialization& specialization, const nir::Options& options,
                             Origins& origins);

} // namespace halfpipe::spirv
