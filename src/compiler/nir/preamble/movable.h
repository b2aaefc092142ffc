// Which values of the entry point are *movable*, so that the preamble could compute them.
//
// A value is movable if its instruction gives one result for the whole draw, and its sources are
// movable. The preamble always runs. So an instruction that the body might not run, such as one in
// an if or after a kill, must also be safe to speculate.
//
// A phi after an if is movable if the condition is too. It becomes a select.

#pragma once

#include "compiler/nir/analysis/nesting.h"
#include "compiler/nir/preamble/opt_preamble.h"
#include "util/bit_set.h"

namespace halfpipe::nir {

/// Whether the instruction is a sample that finds its level from the derivatives of its
/// coordinates. If those coordinates are the same for a whole draw, the derivatives are zero and
/// the texture is magnified. The preamble has no derivatives, so it uses a txl at a very low level
/// instead.
bool samples_by_derivatives(const Instr& instr);

class MovableValues {
public:
   MovableValues(const Shader& shader, const Nesting& nesting, const PreambleTarget& target);

   bool contains(Value value) const { return !shader_[value].block || set_.contains(value.index); }
   /// In program order, and without constants.
   const std::vector<Value>& in_order() const { return order_; }

   /// The value's sources in the preamble. For a phi, they are those of the bcsel that it becomes.
   Values inputs(Value value) const;

private:
   bool joins_movable_if(BlockId block) const;
   void add_if_inputs_move(Value value, const PreambleTarget& target);

   const Shader& shader_;
   const Nesting& nesting_;
   BitSet set_;
   std::vector<Value> order_;
};

} // namespace halfpipe::nir
