// Which values of the entry point the preamble could compute.

#pragma once

#include "compiler/nir/analysis/nesting.h"
#include "compiler/nir/preamble/opt_preamble.h"
#include "util/bit_set.h"

namespace halfpipe::nir {

/// Whether the instruction takes its level from the derivatives of its coordinates alone. Where
/// those are the same for a whole draw it magnifies, so it moves as a txl at a very low level.
bool samples_by_derivatives(const Instr& instr);

class MovableValues {
public:
   MovableValues(const Shader& shader, const Nesting& nesting, const PreambleTarget& target);

   bool contains(Value value) const { return !shader_[value].block || set_.contains(value.index); }
   /// In program order, and without constants.
   const std::vector<Value>& in_order() const { return order_; }

   /// The sources. A phi moves as a select, so it gives those of a bcsel.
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
