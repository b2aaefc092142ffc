// How each of the IR's breaks is written.
//
// A break of the IR may leave any number of constructs. A branch of SPIR-V may only end its own
// selection, leave the innermost switch or loop, continue that loop, or return. So an if or a scope
// that is left from further in is written inside a switch that has only a default case, unless it
// ends a loop's body, where leaving it is a `continue`. The breaks that remain are *far*.
//
// Some drivers compile such a switch as a loop, so the passes first try to do without.

#pragma once

#include "compiler/nir/analysis/nesting.h"

namespace halfpipe::spirv {

class Breaks {
public:
   enum class Kind : uint8_t {
      Dead, ///< The block kills the invocation, so its exit is never taken.
      Branch,
      Return,
      Far,
   };

   Breaks(const nir::Shader& shader, const nir::Nesting& nesting);

   /// For a block that ends with a break.
   Kind kind(nir::BlockId block) const;

   bool is_switch(nir::ConstructId construct) const { return forms_[construct] == Form::Switch; }
   /// Whether the block after it is the continue target of the loop around it.
   bool is_continued(nir::ConstructId construct) const
   {
      return forms_[construct] == Form::Continued;
   }
   /// The innermost switch or loop around a block.
   nir::ConstructId breakable(nir::BlockId block) const { return breakables_[block]; }

private:
   enum class Form : uint8_t { Plain, Switch, Continued };

   bool is_loop(nir::ConstructId construct) const;
   bool is_direct(nir::BlockId block) const;
   bool returns(nir::BlockId block) const;

   const nir::Shader& shader_;
   const nir::Nesting& nesting_;
   IdVector<nir::ConstructId, Form> forms_;
   IdVector<nir::BlockId, nir::ConstructId> breakables_;
};

bool always_kills(const nir::Shader& shader, const nir::Instr& instr);

} // namespace halfpipe::spirv

namespace halfpipe::nir {

// These two leave new variables for lower_vars_to_ssa.

/// Replaces each break that needs a switch by steps that leave one construct each.
/// opt_dead_cf makes plain ifs of most of those.
bool lower_nested_breaks(Shader& shader);

/// Replaces each far break by steps that SPIR-V has.
bool lower_far_breaks(Shader& shader);

} // namespace halfpipe::nir
