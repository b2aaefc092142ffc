#include "compiler/nir/place.h"

#include "compiler/nir/memory_access.h"

namespace halfpipe::nir {

Place child_place(const Shader& shader, Place parent, const Instr& deref)
{
   if (!parent.is_direct())
      return parent;

   const Type& outer = shader.types[shader[deref.source(0)].type()];
   if (deref.op == Op::deref_struct)
      return {parent.variable, parent.scalar + outer.scalars_before(deref.member())};
   const auto index = shader.as_constant(deref.source(1));
   if (!index || *index >= outer.length)
      return {parent.variable, index ? Place::out_of_bounds : Place::dynamic};
   return {parent.variable, parent.scalar + outer.scalars_before(*index)};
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
