// What ties a shader's IR to the module that it was read from, so that it can be written again.

#pragma once

#include "compiler/nir/enums.h"
#include "compiler/spirv/spv.h"

#include <optional>
#include <set>

namespace halfpipe::spirv {

/// An instruction of the source that the IR holds as an opaque one, without its result's id.
struct Carried {
   struct Operand {
      enum class Kind : uint8_t {
         Literal,
         Declared, ///< `word` is the id of a constant, a string or an instruction set.
         /// The next `count` sources of the IR's instruction. `word` is their type, or 0 for a
         /// pointer that may have whichever type its variable gives it.
         Sources,
      };
      Kind kind = Kind::Literal;
      uint32_t word = 0;
      uint32_t count = 0;

      friend auto operator<=>(const Operand&, const Operand&) = default;
   };

   spv::Op op = spv::Op::OpNop;
   uint32_t type = 0; ///< 0 if it has no result, and for an opaque_function.
   /// An opaque_function has only those that come before its floats.
   std::vector<Operand> operands;
   /// Each is the words of an OpDecorate after its target.
   std::vector<std::vector<uint32_t>> decorations;
   /// An instruction of the IR has results of one size. So a struct of two sizes takes two, and
   /// each gives this member of it.
   std::optional<uint32_t> member;

   friend auto operator<=>(const Carried&, const Carried&) = default;
};

struct Origins {
   struct Variable {
      uint32_t id = 0;
      nir::TypeId type; ///< As it was read.
   };

   std::vector<Carried> instructions; ///< By Instr::origin().
   /// These two may be shorter than the shader's tables, and have 0 for what a pass has made.
   IdVector<nir::VariableId, Variable> variables;
   IdVector<nir::TypeId, uint32_t> types;

   /// The arrays of descriptors of which the source calls an element NonUniform, but not its index.
   /// A 0 among them stands for all.
   std::set<uint32_t> non_uniform_arrays;
   /// The inputs whose mere use makes a fragment shader run once a sample.
   std::vector<uint32_t> per_sample_inputs;
   spv::Op kill = spv::Op::OpKill; ///< Or OpTerminateInvocation, if the source has one.
};

} // namespace halfpipe::spirv
