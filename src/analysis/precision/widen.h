// Shaders with 16-bit types have no 32-bit run to be compared with. This gives them one, by turning
// their 16-bit arithmetic and variables into relaxed 32-bit ones. What the host sees stays as it
// is.

#pragma once

#include "compiler/nir/builder.h"

namespace halfpipe::precision {

struct Widened {
   struct Twin {
      nir::Value value;
      nir::BaseType type = nir::BaseType::Float;
   };

   /// For a 16-bit value that remains, the 32-bit one that it is the rounding of.
   IdVector<nir::Value, Twin> twins;
   /// The copies that stand where a value was converted to 16 bits.
   std::vector<Twin> conversions;
};

/// Needs functions inlined and copies lowered.
Widened widen(nir::Shader& shader);

/// An instruction that only passes its source on, so that a hook can change the value there.
inline nir::Value copy_of(nir::Builder& verbatim, nir::Value value)
{
   return verbatim.iand(value, value);
}

} // namespace halfpipe::precision
