// NIR to SPIR-V. docs/optimizer.md describes the output, and how it is made.

#pragma once

#include "compiler/spirv/origins.h"
#include "compiler/spirv/writer/code.h"

namespace halfpipe::spirv {

/// The code of an entry point.
struct WrittenFunction {
   uint32_t id = 0; ///< As in the source.
   Words words;
   std::vector<uint32_t> globals; ///< The private and workgroup variables that it uses.
};

/// `shader` comes from read_for_writing(), and has been through the target's passes.
WrittenFunction write_function(nir::Shader& shader, const Origins& origins, uint32_t id,
                               Declarations& declarations, SourceLines lines);

struct AssemblyOptions {
   SourceLines lines = SourceLines::Dropped;
   bool may_add_float16 = false; ///< The one capability that the source may lack.
};

/// The whole module, with the source's interface and these functions. Throws Unsupported if it
/// would need another capability than the source.
Words assemble(const Declarations& declarations, std::span<const WrittenFunction> functions,
               const AssemblyOptions& options);

} // namespace halfpipe::spirv
