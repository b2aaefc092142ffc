// Reads instructions as opaque ones, for a shader that will be written as SPIR-V again.
//
// For a GPU's own backend the reader expands atan into a polynomial, and a scope into what that GPU
// needs of it. Another compiler must get what the source said. So such an instruction is *carried*:
// the IR holds its effects and the scalars that go in and out, and Origins holds the rest.

#pragma once

#include "compiler/spirv/context.h"
#include "compiler/spirv/origins.h"
#include "compiler/spirv/specialization.h"

#include <map>

namespace halfpipe::spirv {

class Carrier {
public:
   Carrier(Context& c, const Specialization& specialization, Origins& origins)
      : specialization(specialization), origins(origins), c_(c)
   {
   }

   const Specialization& specialization;
   Origins& origins;
   /// The entry point asks for a rounding, a handling of denormals or a set of float freedoms.
   bool has_float_controls = false;

   // Each of these reads the current instruction, and defines its result.

   /// As one of the IR's opaque instructions. `modes` is for those that touch memory.
   void carry(Op as, nir::Modes modes = {});
   /// As an opaque_function for each component. Its floats start at operand `first`.
   void carry_components(uint32_t first);
   /// A load or a store with its memory operands, a vector or a matrix at a time.
   void carry_access();
   /// An open constant that is no composite of others.
   void carry_constant();

   /// Copies an array whose length is open, as front ends do to pass one to a function.
   void carry_copy(Value to, Value from, const Type& type);
   /// Operand `i` of the current access chain, as an index into `array`.
   Value index_into(Value array, uint32_t i);
   /// Call it after each instruction.
   void note_non_uniform_result();

private:
   /// An instruction on its way into the IR.
   struct Draft {
      Op op;
      Carried carried;
      ScalarList sources;
      nir::Modes modes;
      nir::Access access;
      nir::BaseType base_type = nir::BaseType::Uint;
   };

   uint32_t number(const Carried& carried);
   void add_operand(Draft& draft, uint32_t i);
   void build(const Draft& draft, const Type* result, ScalarList& out);
   void access_parts(Value deref, const Type& type, uint32_t offset, Scalars stored,
                     ScalarList& loaded);
   bool is_non_uniform(uint32_t id) const;

   Context& c_;
   std::map<Carried, uint32_t> numbers_;
};

/// Carries the current instruction, unless the IR's own instructions say all of it. Returns whether
/// it did.
bool carry_if_opaque(Context& c);

} // namespace halfpipe::spirv
