// Before it draws, the GPU runs every vertex once only to find the tiles that each primitive
// touches. That binning pass needs no varyings and no layer, so its shader leaves them out.

#include "adreno/nir/lower.h"
#include "compiler/nir/varyings.h"

namespace halfpipe::nir {

bool strip_for_binning(Shader& shader)
{
   if (output_target(shader.info.stage) != OutputTarget::Varyings)
      return false;
   return std::erase_if(shader[output_block(shader)].instrs, [&](Value value) {
      const Instr& instr = shader[value];
      return instr.op == Op::store_output &&
             (instr.output() == OutputKind::Generic || instr.output() == OutputKind::Layer);
   });
}

} // namespace halfpipe::nir
