// Moves work out of the shader's *body* into its *preamble*, which runs once for each draw.
//
// A value is *movable* if it is the same for the whole draw and safe to compute early (movable.h).
// The preamble hands values to the body through a limited number of *slots*. So the pass stores
// only the values that save the most work (selection.h). Whatever only they depend on leaves the
// body too.
//
//    a = load_ubo 0               preamble:  a = load_ubo 0
//    b = load_ubo 4                          b = load_ubo 4
//    c = fmul a, b        ->                 c = fmul a, b
//    d = frcp c                              d = frcp c
//    e = fmul d, x                           store_preamble d, slot 0
//
//                                 body:      d = load_preamble slot 0
//                                            e = fmul d, x
//
// The invariant is that the preamble depends on no invocation, and has no effect but its stores.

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
