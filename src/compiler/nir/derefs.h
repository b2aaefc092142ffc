// What the passes that work on variables share.

#pragma once

#include "compiler/nir/rewrite.h"

namespace halfpipe::nir {

/// The scalars that a deref may point to, counted in its variable's declaration order.
struct ScalarRange {
   VariableId variable; ///< None if the deref comes from a cast.
   uint32_t first = 0;
   uint32_t count = 0;
   bool exact = false; ///< All indices are constant and in bounds, so it points to just these.
};

ScalarRange scalar_range(const Shader& shader, Value deref);

/// Whether an instruction derives one deref from another that has a variable's type.
inline bool selects_part(const Instr& instr)
{
   return instr.op == Op::deref_struct || instr.op == Op::deref_array;
}

inline bool interpolates(Op op)
{
   return op == Op::interp_deref_at_centroid || op == Op::interp_deref_at_sample ||
          op == Op::interp_deref_at_offset;
}

/// Calls `visit(user, source, deref)` wherever a deref is used other than to select a part of it.
/// The users include phis.
template <typename Visit>
void for_each_deref_use(const Shader& shader, Visit visit)
{
   const auto visit_user = [&](Value value) {
      const Instr& user = shader[value];
      for (unsigned i = selects_part(user); i < user.num_sources; ++i) {
         const Instr& source = shader[user.source(i)];
         if (source.bit_size == 64 && source.is(Trait::Deref))
            visit(user, i, user.source(i));
      }
   };
   for (const BlockId block : all_blocks(shader)) {
      for (const Value phi : shader[block].phis)
         visit_user(phi);
      for (const Value value : shader[block].instrs)
         visit_user(value);
   }
}

/// Calls `visit` with a deref of each scalar or vector inside `deref`, in declaration order.
template <typename Visit>
void for_each_leaf(Builder& b, Value deref, Visit&& visit)
{
   const Type& type = b.shader.types[b[deref].type()];
   if (type.is_scalar_or_vector())
      return visit(deref);
   for (uint32_t i = 0; i < type.num_children(); ++i)
      for_each_leaf(b, b.deref_child(deref, i), visit);
}

/// Whether any variable that has not been removed has one of these modes.
bool has_variables(const Shader& shader, Modes modes);

/// Whether the shader itself has yet to store the variable's initializer.
inline bool awaits_initial_stores(const Variable& variable)
{
   return !variable.removed && !variable.initializer.empty() &&
          (Mode::Private | Mode::Shared).has(variable.mode);
}

/// Gives each deref the mode that its variable, or its parent, has now.
void update_deref_modes(Shader& shader);

/// Calls `build(builder)` with the cursor before the entry point's first instruction.
template <typename Build>
void build_at_start(Shader& shader, Build build)
{
   const BlockId first = shader.functions[shader.entry_point].first;
   const std::vector<Value> rest = std::exchange(shader[first].instrs, {});
   Builder b(shader);
   b.move_to(first);
   build(b);
   for (const Value value : rest)
      b.keep(value);
}

/// Builds `for (i = first; i < end; i += step) body(i)`.
template <typename Body>
void build_counted_loop(Builder& b, Value first, Value end, Value step, Body body)
{
   const ConstructId loop = b.push_loop();
   const Value i = b.loop_phi(first);
   b.break_if(b.uge(i, end), loop);
   body(i);
   b.set_next(i, b.iadd(i, step));
   b.pop(loop);
}

} // namespace halfpipe::nir
