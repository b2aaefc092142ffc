#pragma once

#include "compiler/nir/builder.h"

namespace halfpipe::nir {

/// What a convert_alu_types does, without the rounding and the saturation that make no difference.
struct Conversion {
   Conversion(const Shader& shader, const Instr& instr);

   bool is_plain() const { return rounding == ConversionRounding::Undefined && !saturate; }
   /// The same in ALU operations, given a builder with no freedoms.
   Value build(Builder& b, Value value) const;

   AluType from;
   AluType to;
   ConversionRounding rounding;
   bool saturate;
};

} // namespace halfpipe::nir
