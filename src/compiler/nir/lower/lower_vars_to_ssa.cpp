// SSA construction. Front ends keep every local in a variable, and this pass *promotes* the scalars
// of those variables: it replaces their loads and stores by values and phis.
//
//    store x, 1                     if (c) {
//    if (c) {                       }
//       store x, 3         ->       p = phi(3, 1)
//    }                              use p
//    use (load x)
//
// It takes two walks. VariableSlots finds which scalars can be promoted, and where each is live.
// SlotValues then tracks the value of each, and places the phis. Control flow is a tree, so phis
// are needed only at the top of a loop and after a construct, and no dominance frontiers are
// computed.
//
// Each scalar is decided on its own. An indexed array in a struct stays in memory, while the other
// members are promoted. A load from a constant variable at a constant index becomes its value too.

#include "compiler/nir/lower/lower.h"
#include "compiler/nir/lower/slot_values.h"
#include "compiler/nir/memory_access.h"
#include "compiler/nir/rewrite.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

/// Promoting a variable that holds a pointer can show which local it points to. That local can then
/// be promoted in another round.
constexpr unsigned max_rounds = 4;

class Promoter {
public:
   Promoter(Shader& shader, const Nesting& nesting, const VariableSlots& slots)
      : shader_(shader), nesting_(nesting), slots_(slots), values_(shader, nesting, slots),
        rewriter_(shader, Builder::Style::Verbatim), b_(rewriter_.builder)
   {
   }

   bool run()
   {
      for (const BlockId block : nesting_.order()) {
         values_.begin_block(block);
         rewriter_.rewrite_block(
            block, [&](Builder&, Value value, Instr& instr) { return visit(value, instr); });
         values_.end_block(block);
      }
      bool progress = rewriter_.finish();
      for (const VariableId variable : shader_.variables.keys()) {
         if (slots_.is_wholly_promoted(variable))
            progress = shader_.variables[variable].removed = true;
      }
      return progress;
   }

   /// Whether a pointer that was kept in a variable has turned out to be a plain deref.
   bool exposed_derefs() const { return exposed_derefs_; }

private:
   /// The address of an access. `deref` is none if all that it points to is promoted.
   struct Pointer {
      Value deref;
      Place place;
      TypeId type;
   };

   Rewritten visit(Value value, const Instr& instr)
   {
      switch (instr.op) {
      case Op::deref_var:
      case Op::deref_struct:
      case Op::deref_array:
         return slots_.is_wholly_promoted(slots_.place(value).variable) ? Rewritten::removed()
                                                                        : Rewritten{};
      case Op::deref_cast:
         if (!is_redundant_cast(shader_, instr))
            return {};
         exposed_derefs_ = true;
         return instr.source(0);
      case Op::load_deref:
         if (const Pointer from = pointer(instr.source(0)); !from.deref || is_constant(from))
            return load(from, {});
         return {};
      case Op::store_deref:
         if (const Pointer to = pointer(instr.source(0)); !to.deref) {
            store(to, instr.variadic_sources(), {});
            return Rewritten::removed();
         }
         return {};
      case Op::copy_deref: {
         const Pointer to = pointer(instr.source(0));
         const Pointer from = pointer(instr.source(1));
         if (is_all_in_memory(to) && is_all_in_memory(from))
            return {};
         shader_.spend(shader_.types[to.type].num_parts);
         copy(to, from, instr.access());
         return Rewritten::removed();
      }
      default: return {};
      }
   }

   uint32_t num_scalars(const Pointer& pointer) const
   {
      return shader_.types[pointer.type].num_scalars;
   }

   bool needs_deref(const Pointer& pointer) const
   {
      if (pointer.place.scalar == Place::out_of_bounds)
         return !slots_.is_wholly_promoted(pointer.place.variable);
      return !pointer.place.is_direct() ||
             slots_.count_promoted(pointer.place, num_scalars(pointer)) < num_scalars(pointer) ||
             is_constant(pointer);
   }

   bool is_all_in_memory(const Pointer& pointer) const
   {
      return pointer.deref && !slots_.count_promoted(pointer.place, num_scalars(pointer));
   }

   bool is_constant(const Pointer& pointer) const
   {
      if (!pointer.place.is_direct())
         return false;
      const Variable& variable = shader_.variables[pointer.place.variable];
      return variable.mode == Mode::Constant && !variable.initializer.empty();
   }

   Pointer pointer(Value deref) const
   {
      Pointer result{{}, slots_.place(deref), shader_[deref].type()};
      if (needs_deref(result))
         result.deref = deref;
      return result;
   }

   Pointer child(const Pointer& parent, uint32_t index)
   {
      const Type& outer = shader_.types[parent.type];
      Pointer result{{}, parent.place, outer.child(index)};
      if (result.place.is_direct())
         result.place.scalar += outer.scalars_before(index);
      if (parent.deref && needs_deref(result))
         result.deref = b_.deref_child(parent.deref, index);
      return result;
   }

   // A vector is promoted as a whole or not at all, so load() and store() never see a mixture.

   Values load(const Pointer& from, Access access)
   {
      const Type& type = shader_.types[from.type];
      const bool is_known = is_constant(from);
      if (from.deref && !is_known)
         return b_.load_deref(from.deref, access);
      Values values(type.num_scalars, b_.undef(type.bit_size));
      for (uint32_t i = 0; i < values.size() && from.place.is_direct(); ++i) {
         values[i] =
            is_known
               ? b_.imm(shader_.variables[from.place.variable].initializer[from.place.scalar + i],
                        type.bit_size)
               : values_.read(slots_.slot(from.place) + i);
      }
      return values;
   }

   void store(const Pointer& to, std::span<const Value> values, Access access)
   {
      if (to.deref) {
         b_.store_deref(to.deref, values, access);
      } else if (to.place.is_direct()) {
         for (uint32_t i = 0; i < values.size(); ++i)
            values_.write(slots_.slot(to.place) + i, values[i]);
      }
   }

   void copy(const Pointer& to, const Pointer& from, Access access)
   {
      const Type& type = shader_.types[to.type];
      if (type.is_scalar_or_vector())
         return store(to, load(from, access), access);
      if (is_all_in_memory(to) && is_all_in_memory(from)) {
         b_.copy_deref(to.deref, from.deref, {access});
         return;
      }
      for (uint32_t i = 0; i < type.num_children(); ++i) {
         const Pointer part = child(to, i);
         copy(part, child(from, i), access);
      }
   }

   Shader& shader_;
   const Nesting& nesting_;
   const VariableSlots& slots_;
   SlotValues values_;
   Rewriter rewriter_;
   Builder& b_;
   bool exposed_derefs_ = false;
};

} // namespace

bool lower_vars_to_ssa(Shader& shader)
{
   const auto is_candidate = [](const Variable& variable) {
      return !variable.removed && (local_modes | Mode::Constant).has(variable.mode);
   };
   if (std::ranges::none_of(shader.variables, is_candidate))
      return false;
   const Nesting nesting(shader);
   bool progress = false;
   for (unsigned round = 0; round < max_rounds; ++round) {
      const VariableSlots slots(shader, nesting);
      if (!slots.has_work())
         break;
      Promoter promoter(shader, nesting, slots);
      progress |= promoter.run();
      if (!promoter.exposed_derefs())
         break;
   }
   return progress;
}

} // namespace halfpipe::nir
