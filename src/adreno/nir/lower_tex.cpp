// Makes up for two limits of the texture unit. It truncates an array layer, which the APIs round.
// And it can find a level by itself only in a stage that has quads.

#include "adreno/nir/lower.h"
#include "compiler/nir/derefs.h"
#include "compiler/nir/tex.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

bool lacks_quads(const Shader& shader, const Tex& tex)
{
   return (tex.op == Op::tex || tex.op == Op::txb) && !has_quads(shader.info.stage);
}

bool has_float_layer(const Tex& tex)
{
   return tex.layer && tex.sampler;
}

bool has_zero_offset(const Shader& shader, const Tex& tex)
{
   return tex.offset[0] && std::ranges::all_of(tex.offset, [&](Value offset) {
             return !offset || shader.as_constant(offset) == 0;
          });
}

bool needs_lowering(const Shader& shader, const Instr& instr)
{
   if (!instr.is(Trait::Texture))
      return false;
   const Tex tex = Tex::unpack(instr);
   return lacks_quads(shader, tex) || has_float_layer(tex) || has_zero_offset(shader, tex);
}

Rewritten lower(Builder& b, Value, Instr& instr)
{
   if (!needs_lowering(b.shader, instr))
      return {};

   Tex tex = Tex::unpack(instr);
   b.flags = {};
   if (has_zero_offset(b.shader, tex))
      tex.offset = {};
   if (has_float_layer(tex))
      tex.layer = b.fround_even(tex.layer);
   if (lacks_quads(b.shader, tex)) {
      tex.lod = b.imm_float_like(tex.coord[0], 0);
      tex.op = Op::txl;
   }
   b.flags = instr.flags;
   return tex.build(b);
}

} // namespace

bool lower_tex(Shader& shader)
{
   const auto matters = [&](const Instr& instr) { return needs_lowering(shader, instr); };
   return has_variables(shader, Mode::Image) && any_instr(shader, matters) &&
          rewrite(shader, lower);
}

} // namespace halfpipe::nir
