// Reads of read-only images go through the texture cache, which is faster than the image path but
// does not see writes. Writable images are left alone.

#include "compiler/nir/derefs.h"
#include "compiler/nir/lower/lower.h"
#include "compiler/nir/tex.h"

namespace halfpipe::nir {
namespace {

bool is_attachment(const Shader& shader, Value image)
{
   return shader[image].is(Trait::Deref) && shader.types[shader[image].type()].is_input_attachment;
}

Tex fetch_for(Builder& b, const Instr& load)
{
   Tex tex{.op = Op::txf,
           .dim = load.dim(),
           .is_array = load.is_array(),
           .base_type = load.base_type(),
           .shape = {load.bit_size, 4},
           .texture = load.source(0)};
   if (tex.dim == ImageDim::Cube) {
      tex.dim = ImageDim::D2;
      tex.is_array = true;
   }
   const unsigned count = num_coordinates(tex.dim);
   // Most pipelines draw only layer 0, which takes no register to name.
   if (is_attachment(b.shader, tex.texture) && b[load.source(3)].is_constant() &&
       b[load.source(3)].bits() == 0)
      tex.is_array = false;
   for (unsigned i = 0; i < count; ++i)
      tex.coord[i] = load.source(1 + i);
   if (tex.is_array)
      tex.layer = load.source(1 + count);
   if (tex.dim == ImageDim::D2Multisample) {
      tex.op = Op::txf_ms;
      tex.sample = load.source(4);
   } else if (tex.dim != ImageDim::Buffer) {
      tex.lod = b.imm_like(tex.coord[0], 0);
   }
   return tex;
}

bool is_read_only(const Shader& shader, Value image)
{
   const VariableId variable = shader.root_variable(image);
   return variable && shader.variables[variable].access.has(AccessFlag::NonWritable);
}

Rewritten as_texture_op(Builder& b, Value, Instr& instr)
{
   if (instr.op == Op::image_load && instr.access().has(AccessFlag::CanReorder)) {
      Values texel = fetch_for(b, instr).build(b);
      texel.resize(instr.num_components);
      return texel;
   }
   if (instr.op == Op::image_size && is_read_only(b.shader, instr.source(0))) {
      const bool has_levels =
         instr.dim() != ImageDim::Buffer && instr.dim() != ImageDim::D2Multisample;
      return Tex{.op = Op::txs,
                 .dim = instr.dim(),
                 .is_array = instr.is_array(),
                 .base_type = BaseType::Int,
                 .shape = instr.shape(),
                 .texture = instr.source(0),
                 .lod = has_levels ? b.imm(0) : Value{}}
         .build(b);
   }
   return {};
}

} // namespace

bool lower_cl_images_to_tex(Shader& shader)
{
   const auto reads_image = [](const Instr& instr) {
      return instr.op == Op::image_load || instr.op == Op::image_size;
   };
   return has_variables(shader, Mode::Image) && any_instr(shader, reads_image) &&
          rewrite(shader, as_texture_op);
}

} // namespace halfpipe::nir
