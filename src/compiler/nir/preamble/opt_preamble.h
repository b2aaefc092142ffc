// Moves what is the same for a whole draw into Shader::preamble, which runs once and leaves its
// results in slots with store_preamble. The body reads them with load_preamble.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

/// What the pass must know of the machine.
class PreambleTarget {
public:
   virtual ~PreambleTarget() = default;

   /// What the instruction costs each time that the body runs it, in any unit. 0 for one that is
   /// free, like a modifier or a load from constant registers. Also asked of phis.
   virtual unsigned cost(const Shader& shader, const Instr& instr) const = 0;

   /// Asked only of instructions that give one result for the whole draw.
   virtual bool may_run_in_preamble(const Shader& shader, const Instr& instr) const = 0;

   /// What it costs to copy a slot to a register for `user`: 0 if it reads that source in place.
   /// The user may be a phi.
   virtual unsigned read_cost(const Shader& shader, const Instr& user, unsigned source) const = 0;
};

/// For a lowered shader that has no preamble yet. Each slot holds one value of 16 or 32 bits, and a
/// boolean as a 32-bit 0 or 1 of BaseType::Bool, which the body reads as `ine(load_preamble, 0)`.
/// Returns how many slots it took, counting from 0; with none, the shader is unchanged. Leaves no
/// dead instructions behind, but an if that it has emptied gets a constant condition.
uint32_t opt_preamble(Shader& shader, const PreambleTarget& target, uint32_t max_slots);

/// Drops the preamble's stores to slots that the body no longer reads, and the function itself if
/// no store is left. The other slots keep their numbers. opt_dce then removes what fed the stores.
bool prune_preamble(Shader& shader);

} // namespace halfpipe::nir
