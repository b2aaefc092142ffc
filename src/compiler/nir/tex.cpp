#include "compiler/nir/tex.h"

#include "compiler/nir/builder.h"

namespace halfpipe::nir {
namespace {

/// In the order of the bits of the mask.
template <typename AnyTex>
auto operands_of(AnyTex& t)
{
   return std::array{&t.texture,   &t.sampler,    &t.coord[0],  &t.coord[1], &t.coord[2],
                     &t.layer,     &t.comparator, &t.lod,       &t.min_lod,  &t.sample,
                     &t.offset[0], &t.offset[1],  &t.offset[2], &t.ddx[0],   &t.ddx[1],
                     &t.ddx[2],    &t.ddy[0],     &t.ddy[1],    &t.ddy[2]};
}

} // namespace

Tex Tex::unpack(const Instr& instr)
{
   Tex tex{.op = instr.op,
           .dim = instr.dim(),
           .is_array = instr.is_array(),
           .base_type = instr.base_type(),
           .component = instr.component(),
           .shape = instr.shape()};
   uint32_t mask = instr.operand_mask();
   unsigned next = 0;
   for (Value* operand : operands_of(tex)) {
      if (mask & 1)
         *operand = instr.source(next++);
      mask >>= 1;
   }
   return tex;
}

Values Tex::build(Builder& b) const
{
   SmallVector<Value, 24> words;
   uint32_t mask = 0;
   uint32_t bit = 1;
   for (const Value* operand : operands_of(*this)) {
      if (*operand) {
         words.push_back(*operand);
         mask |= bit;
      }
      bit <<= 1;
   }

   Instr instr{.op = op,
               .bit_size = static_cast<uint8_t>(shape.bit_size),
               .num_components = static_cast<uint8_t>(shape.components),
               .flags = shape.bit_size == 32 ? b.flags & Flag::Relaxed : Flags{},
               .num_sources = static_cast<uint16_t>(words.size()),
               .position = b.position};
   words.resize(words.size() + instr.info().num_indices);
   instr.operands = words.data();
   instr.set_operand_mask(mask);
   instr.set_dim(dim);
   instr.set_is_array(is_array);
   instr.set_base_type(base_type);
   instr.set_component(component);
   return b.components(b.add(instr));
}

unsigned num_coordinates(ImageDim dim)
{
   switch (dim) {
   case ImageDim::D1:
   case ImageDim::Buffer: return 1;
   case ImageDim::D2:
   case ImageDim::D2Multisample: return 2;
   default: return 3;
   }
}

} // namespace halfpipe::nir
