// What the texture unit leaves to the shader: it truncates a layer that should be rounded, has no
// clamp on the level, and finds a level by itself only where there are quads.

#include "compiler/nir/lower/derefs.h"
#include "compiler/nir/lower/lower.h"
#include "compiler/nir/tex.h"
#include "util/error.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

/// The level that an implicit sample would use, before the sampler clamps it.
Value implicit_level(Builder& b, const Tex& tex)
{
   const Tex query{.op = Op::lod,
                   .dim = tex.dim,
                   .shape = {32, 2},
                   .texture = tex.texture,
                   .sampler = tex.sampler,
                   .coord = tex.coord};
   const Value level = query.build(b)[1];
   return tex.op == Op::txb ? b.fadd(level, b.f2f(tex.lod, 32)) : level;
}

Rewritten lower(Builder& b, Value, Instr& instr)
{
   if (!instr.is(Trait::Texture))
      return {};
   Tex tex = Tex::unpack(instr);
   const bool is_implicit = tex.op == Op::tex || tex.op == Op::txb;
   const bool lacks_quads = is_implicit && b.shader.info.stage == Stage::Vertex;
   const bool has_float_layer = tex.layer && tex.sampler;
   const bool has_zero_offset = tex.offset[0] && std::ranges::all_of(tex.offset, [&](Value offset) {
                                   return !offset || b.shader.as_constant(offset) == 0;
                                });
   if (!lacks_quads && !has_float_layer && !tex.min_lod && !has_zero_offset)
      return {};

   b.flags = {};
   if (has_zero_offset)
      tex.offset = {};
   if (has_float_layer)
      tex.layer = b.fround_even(tex.layer);
   if (lacks_quads) {
      tex.lod = b.imm_float_like(tex.coord[0], 0);
      tex.op = Op::txl;
   }
   if (tex.min_lod) {
      if (tex.op == Op::txd || tex.op == Op::tg4)
         unsupported("a minimum level on a gather or with gradients");
      const Value level = tex.op == Op::txl ? b.f2f(tex.lod, 32) : implicit_level(b, tex);
      tex.lod = b.f2f(b.fmax(level, b.f2f(tex.min_lod, 32)), b.size_of(tex.coord[0]));
      tex.min_lod = {};
      tex.op = Op::txl;
   }
   b.flags = instr.flags;
   return tex.build(b);
}

} // namespace

bool lower_tex(Shader& shader)
{
   return has_variables(shader, Mode::Image) && rewrite(shader, lower);
}

} // namespace halfpipe::nir
