// Front ends load `v.x` and `v.y` of an input apart. Loads of the whole vector are equal, so they
// merge, and arithmetic on the components can be seen to be arithmetic on a vector.

#include "compiler/nir/memory_access.h"
#include "compiler/nir/opt/opt.h"
#include "compiler/nir/rewrite.h"

namespace halfpipe::nir {

bool opt_vector_inputs(Shader& shader)
{
   return rewrite(shader, [&](Builder& b, Value, Instr& load) -> Rewritten {
      if (load.op != Op::load_deref || is_volatile(load))
         return {};
      const Instr& component = shader[load.source(0)];
      if (component.mode() != Mode::Input || component.op != Op::deref_array)
         return {};
      const Type& whole = shader.types[shader[component.source(0)].type()];
      const std::optional<uint64_t> index = shader.as_constant(component.source(1));
      if (whole.kind != Type::Kind::Vector || !index || *index >= whole.length)
         return {};
      return b.load_deref(component.source(0), load.access())[*index];
   });
}

} // namespace halfpipe::nir
