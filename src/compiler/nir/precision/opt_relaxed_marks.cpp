// Hands the choice of widths on to another compiler. Most narrow all that is relaxed, so the mark
// comes off wherever choose_widths() finds that 16 bits would lose. It goes on where narrowing
// needs no permission, as for a sample whose uses all narrow its result.
//
//    a = fmul x, x  relaxed            a = fmul x, x
//    b = fmul a, a  relaxed    ->      b = fmul a, a  relaxed
//    c = fmul b, b  relaxed            c = fmul b, b  relaxed

#include "compiler/nir/precision/choose_widths.h"
#include "compiler/nir/precision/precision.h"
#include "util/bit_set.h"

namespace halfpipe::nir {
namespace {

class Marker {
public:
   Marker(Shader& shader, const Nesting& nesting)
      : shader_(shader), facts_(gather_facts(shader, nesting.order())),
        widths_(choose_widths(shader, nesting, facts_)), has_wide_use_(shader.num_values())
   {
   }

   bool run()
   {
      // Backwards, since a modifier follows its uses.
      for (auto value = facts_.order.rbegin(); value != facts_.order.rend(); ++value) {
         Instr& instr = shader_[*value];
         const Flags wide = instr.flags.without(Flag::Relaxed);
         const Flags flags = is_narrow(*value) ? wide | Flag::Relaxed : wide;
         progress_ |= std::exchange(instr.flags, flags) != flags;
         for (const Value source : instr.sources()) {
            if (!widths_[*value].narrow_operands && flags == wide)
               has_wide_use_.insert(source.index);
         }
      }
      unmark_interface();
      return progress_;
   }

private:
   bool is_narrow(Value value) const
   {
      const ValueFacts& facts = facts_[value];
      switch (facts.role) {
      case Role::Widening:
      case Role::Narrowing:
      case Role::Colour: return false;
      case Role::Modifier:
         return widths_[facts.base].narrow_result ||
                (facts.relaxed && !facts.per_draw && !has_wide_use_.contains(value.index));
      default:
         return shader_[value].bit_size == 1 ? widths_[value].narrow_operands
                                             : widths_[value].narrow_result;
      }
   }

   /// An input or a colour keeps its mark if any access to it is narrow.
   void unmark_interface()
   {
      BitSet weighed(shader_.variables.size());
      BitSet narrow(shader_.variables.size());
      for (const Value value : facts_.order) {
         const Instr& instr = shader_[value];
         const bool is_access = instr.op == Op::load_deref || instr.op == Op::store_deref;
         if (!is_access || facts_[value].role == Role::Fixed)
            continue;
         const VariableId variable = shader_.root_variable(instr.source(0));
         if (!variable)
            continue;
         weighed.insert(variable.index);
         if (widths_[value].narrow_result || widths_[value].narrow_operands)
            narrow.insert(variable.index);
      }
      for (const VariableId id : shader_.variables.keys()) {
         if (weighed.contains(id.index) && !narrow.contains(id.index))
            progress_ |= std::exchange(shader_.variables[id].relaxed, false);
      }
   }

   Shader& shader_;
   const ShaderFacts facts_;
   const IdVector<Value, Width> widths_;
   BitSet has_wide_use_;
   bool progress_ = false;
};

} // namespace

bool opt_relaxed_marks(Shader& shader)
{
   const Nesting nesting(shader);
   return Marker(shader, nesting).run();
}

} // namespace halfpipe::nir
