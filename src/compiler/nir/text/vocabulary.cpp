#include "compiler/nir/text/vocabulary.h"

namespace halfpipe::nir::text {
namespace {

const Instr* parent_of(const Shader& shader, const Instr& deref)
{
   if (deref.op == Op::deref_cast || !deref.num_sources ||
       deref.source(0).index >= shader.num_values())
      return nullptr;
   const Instr& parent = shader[deref.source(0)];
   return parent.is(Trait::Deref) ? &parent : nullptr;
}

const Variable* variable_of(const Shader& shader, const Instr& deref)
{
   const bool has_one = deref.op == Op::deref_var && shader.variables.has(deref.variable());
   return has_one ? &shader.variables[deref.variable()] : nullptr;
}

} // namespace

TypeId implied_type(const Shader& shader, const Instr& deref)
{
   if (const Variable* variable = variable_of(shader, deref))
      return variable->type;
   const Instr* parent = parent_of(shader, deref);
   if (!parent || !parent->type())
      return {};
   const Type& outer = shader.types[parent->type()];
   if (deref.op == Op::deref_struct)
      return deref.member() < outer.members.size() ? outer.child(deref.member()) : TypeId{};
   return deref.op == Op::deref_array ? outer.element : parent->type();
}

Mode implied_mode(const Shader& shader, const Instr& deref)
{
   if (const Variable* variable = variable_of(shader, deref))
      return variable->mode;
   const Instr* parent = parent_of(shader, deref);
   return parent ? parent->mode() : Mode::Global;
}

} // namespace halfpipe::nir::text
