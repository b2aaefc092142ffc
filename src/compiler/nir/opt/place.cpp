#include "compiler/nir/opt/place.h"

#include "compiler/nir/opt/memory_access.h"

namespace halfpipe::nir {

Place child_place(const Shader& shader, Place parent, const Instr& deref)
{
   if (!parent.is_direct())
      return parent;

   const Type& outer = shader.types[shader[deref.source(0)].type()];
   if (deref.op == Op::deref_struct) {
      for (uint32_t i = 0; i < deref.member(); ++i)
         parent.scalar += shader.types[outer.members[i].type].num_scalars;
      return parent;
   }
   const auto index = shader.as_constant(deref.source(1));
   if (!index || *index >= outer.length)
      return {parent.variable, index ? Place::out_of_bounds : Place::dynamic};
   parent.scalar += *index * shader.types[outer.element].num_scalars;
   return parent;
}

unsigned num_plain_addresses(const Instr& instr)
{
   switch (instr.op) {
   case Op::deref_struct:
   case Op::deref_array: return 1;
   case Op::load_deref:
   case Op::store_deref: return is_volatile(instr) ? 0 : 1;
   case Op::copy_deref: return is_volatile(instr) ? 0 : 2;
   default: return 0;
   }
}

} // namespace halfpipe::nir
