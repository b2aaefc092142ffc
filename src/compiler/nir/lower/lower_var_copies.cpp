#include "compiler/nir/derefs.h"
#include "compiler/nir/lower/lower.h"

namespace halfpipe::nir {
namespace {

/// A longer array would not stay in registers, so nothing is won by naming each element.
constexpr uint32_t max_unrolled_scalars = 64;

bool is_copy(const Instr& instr)
{
   return instr.op == Op::copy_deref;
}

void copy(Builder& b, Value to, Value from, Access access)
{
   const Type& type = b.shader.types[b[to].type()];
   if (type.is_scalar_or_vector()) {
      b.store_deref(to, b.load_deref(from, access), access);
   } else if (type.is_struct() || type.num_scalars <= max_unrolled_scalars) {
      b.shader.spend(type.num_children());
      for (uint32_t i = 0; i < type.num_children(); ++i) {
         const Value part = b.deref_child(from, i);
         copy(b, b.deref_child(to, i), part, access);
      }
   } else {
      build_counted_loop(b, b.imm(0), b.imm(type.length), b.imm(1), [&](Value i) {
         const Value element = b.deref_array(from, i);
         copy(b, b.deref_array(to, i), element, access);
      });
   }
}

} // namespace

bool lower_var_copies(Shader& shader)
{
   if (!any_instr(shader, is_copy))
      return false;
   return rewrite(shader, [](Builder& b, Value, Instr& instr) -> Rewritten {
      if (!is_copy(instr))
         return {};
      copy(b, instr.source(0), instr.source(1), instr.access());
      return Rewritten::removed();
   });
}

} // namespace halfpipe::nir
