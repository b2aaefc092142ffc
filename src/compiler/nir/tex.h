// Texture instructions have a dozen optional operands. An instruction stores those that it has and
// a mask of them; passes work on this unpacked form.
//
// | Opcode          | Operands                 | Results                                     |
// |-----------------|--------------------------|---------------------------------------------|
// | tex, txb, txl   | bias or level in `lod`   | 4, or 1 with a comparator                   |
// | txd             | ddx, ddy                 | likewise                                    |
// | tg4             | `component`              | 4                                           |
// | txf, txf_ms     | integers; lod or sample  | 4; no sampler                               |
// | lod             | no layer                 | 2: the level used, and before clamping      |
// | txs             | integer `lod`, or none   | the size in each dimension, then the layers |
// | query_levels, texture_samples |            | 1                                           |

#pragma once

#include "compiler/nir/instr.h"

#include <array>

namespace halfpipe::nir {

class Builder;

struct Tex {
   Op op = Op::tex;
   ImageDim dim = ImageDim::D2;
   bool is_array = false;
   BaseType base_type = BaseType::Float;
   uint32_t component = 0;
   Shape shape{32, 4};

   /// Derefs, or descriptors once lowered. For a combined image and sampler, one deref is both.
   Value texture;
   Value sampler;
   std::array<Value, 3> coord;
   Value layer; ///< A float layer is rounded to nearest even.
   Value comparator;
   Value lod;
   Value min_lod;
   Value sample;
   std::array<Value, 3> offset;
   std::array<Value, 3> ddx;
   std::array<Value, 3> ddy;

   static Tex unpack(const Instr& instr);
   Values build(Builder& b) const;
};

/// Coordinates, not counting a layer. A cube has three, though its size has two.
unsigned num_coordinates(ImageDim dim);

} // namespace halfpipe::nir
