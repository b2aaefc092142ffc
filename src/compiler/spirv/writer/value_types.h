// Gives each of the IR's values a SPIR-V type.
//
// A load or a float operation says what its result is. A phi, a select or an integer sum does not.
// Any type of the right size would be correct for those, since the writer casts each operand to
// what its user takes. So they get the type of an operand, or else the one that a user wants, which
// mostly finds the source's own types again.

#pragma once

#include "compiler/spirv/writer/select.h"
#include "compiler/spirv/writer/variables.h"

namespace halfpipe::spirv {

class ValueTypes {
public:
   ValueTypes(const nir::Shader& shader, const Selection& selection, const Origins& origins,
              Variables& variables, TypeTable& types);

   /// A scalar or a pointer type. For an instruction with several results, the type of them all. 0
   /// for a constant or an undef, which is declared in whichever type it is wanted in.
   uint32_t operator[](nir::Value value) const { return known_[value]; }

   /// The type in which the operation of `value` takes an operand.
   uint32_t of_operand(nir::Value value, unsigned operand);
   /// The value's own type if that is an integer, and otherwise one of its size.
   uint32_t as_integer(nir::Value value);

private:
   void pass_wishes_on(nir::Value user);
   void wish_for_carried(const nir::Instr& opaque);
   uint32_t infer(nir::Value value);
   uint32_t of_number(Number number, unsigned bit_size);
   uint32_t of_flexible(nir::Value value, std::span<const nir::Value> operands, Number number);
   uint32_t of_deref(const nir::Instr& deref);
   uint32_t of_cast(const nir::Instr& cast);
   uint32_t of_carried(const Carried& carried) const;

   const nir::Shader& shader_;
   const Selection& selection_;
   const Origins& origins_;
   Variables& variables_;
   TypeTable& types_;
   IdVector<nir::Value, std::optional<nir::BaseType>> wishes_;
   IdVector<nir::Value, uint32_t> known_;
   bool must_decide_ = false; ///< Until then, a phi with nothing to go by stays without a type.
};

} // namespace halfpipe::spirv
