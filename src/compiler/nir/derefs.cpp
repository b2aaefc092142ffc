#include "compiler/nir/derefs.h"

#include <algorithm>

namespace halfpipe::nir {

ScalarRange scalar_range(const Shader& shader, Value deref)
{
   const Instr& instr = shader[deref];
   const uint32_t count = shader.types[instr.type()].num_scalars;
   if (instr.op == Op::deref_var)
      return {instr.variable(), 0, count, true};
   if (!selects_part(instr))
      return {};

   const ScalarRange outer = scalar_range(shader, instr.source(0));
   if (!outer.exact)
      return outer;
   const Type& type = shader.types[shader[instr.source(0)].type()];
   const std::optional<uint64_t> child =
      instr.op == Op::deref_struct ? instr.member() : shader.as_constant(instr.source(1));
   if (!child || *child >= type.num_children())
      return {outer.variable, outer.first, outer.count, false};
   return {outer.variable, outer.first + type.scalars_before(*child), count, true};
}

bool has_variables(const Shader& shader, Modes modes)
{
   return std::ranges::any_of(shader.variables, [&](const Variable& variable) {
      return !variable.removed && modes.has(variable.mode);
   });
}

void update_deref_modes(Shader& shader)
{
   for_each_instr(shader, [&](Value, Instr& instr) {
      if (instr.op == Op::deref_var)
         instr.set_mode(shader.variables[instr.variable()].mode);
      else if (instr.is(Trait::Deref) && shader[instr.source(0)].is(Trait::Deref))
         instr.set_mode(shader[instr.source(0)].mode());
   });
}

} // namespace halfpipe::nir
