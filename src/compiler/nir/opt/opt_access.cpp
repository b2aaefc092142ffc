// Marks the loads of memory that cannot change while the shader runs. Those may be merged, moved,
// and sent through the texture cache.
//
// A read-only binding may still alias a writable one, and a texel buffer may alias a storage
// buffer. So a load qualifies only if the shader writes no such memory at all, or if its resource
// is both restrict and never written.

#include "compiler/nir/derefs.h"
#include "compiler/nir/opt/opt.h"
#include "util/bit_set.h"

namespace halfpipe::nir {

bool opt_access(Shader& shader)
{
   constexpr Modes host_memory = Mode::Ssbo | Mode::Global | Mode::Image;
   std::vector<Instr*> reads;
   BitSet written(shader.variables.size());
   bool writes_any = false;
   bool writes_unknown = false;
   for_each_instr(shader, [&](Value, Instr& instr) {
      if (!instr.has_index(Index::access) || !shader[instr.source(0)].is(Trait::Deref) ||
          !host_memory.has(shader[instr.source(0)].mode()))
         return;
      if (!instr.is(Trait::Writes))
         return reads.push_back(&instr);
      writes_any = true;
      if (const VariableId variable = shader.root_variable(instr.source(0)))
         written.insert(variable.index);
      else
         writes_unknown |= shader[instr.source(0)].mode() != Mode::Global;
   });

   bool progress = false;
   for (Instr* read : reads) {
      const VariableId variable = shader.root_variable(read->source(0));
      Access access = read->access();
      if (variable) {
         access |= shader.variables[variable].access;
         if (!writes_unknown && !written.contains(variable.index))
            access |= AccessFlag::NonWritable;
      }
      const bool is_attachment = shader.types[shader[read->source(0)].type()].is_input_attachment;
      const bool unchanging =
         !writes_any || is_attachment || access.has(AccessFlag::NonWritable | AccessFlag::Restrict);
      if (unchanging && !access.has_any(AccessFlag::Volatile | AccessFlag::Coherent))
         access |= AccessFlag::CanReorder;
      progress |= access != read->access();
      read->set_access(access);
   }
   return progress;
}

} // namespace halfpipe::nir
