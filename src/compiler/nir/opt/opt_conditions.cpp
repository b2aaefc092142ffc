// Uses what a condition is known to be. Inside an arm of an if, the if's condition is a constant.
// The same holds inside an operand of a select, which matters once early returns are flattened:
//
//    x = bcsel c, a, b
//    y = bcsel c, x, d        ->       y = bcsel c, a, d
//
// A comparison also bounds its operands, which removes the clamps that WebGPU puts on every index:
//
//    if (i < 8)                         if (i < 8)
//       load (umin i, 7)      ->           load i

#include "compiler/nir/analysis/dominance.h"
#include "compiler/nir/analysis/use_counts.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/opt/branch_bounds.h"
#include "compiler/nir/opt/opt.h"

namespace halfpipe::nir {
namespace {

/// How deep the pass looks into a condition, or into a tree of selects.
constexpr unsigned max_depth = 4;

class Conditions {
public:
   explicit Conditions(Shader& shader)
      : shader_(shader), order_(all_blocks(shader)), dominance_(shader, order_),
        bounds_(shader, dominance_)
   {
   }

   bool run()
   {
      for (const BlockId block : order_) {
         for (const Value value : shader_[block].instrs) {
            visit(shader_[value]);
            fold_if_bounded(value);
         }
         if (Construct* branch = entered_if(shader_, block)) {
            substitute(branch->condition, block);
            learn(branch->condition, true, branch->first);
            learn(branch->condition, false, branch->else_first);
         }
      }
      shader_.apply_replacements();
      return progress_;
   }

private:
   void visit(Instr& instr)
   {
      if (!holds_in_.empty()) {
         for (Value& source : instr.sources())
            substitute(source, instr.block);
      }
      if (instr.op == Op::bcsel) {
         prune(instr.source(1), instr.source(0), true);
         prune(instr.source(2), instr.source(0), false);
      }
   }

   /// Its uses see the result only after the pass, which keeps the use counts right.
   void fold_if_bounded(Value value)
   {
      const Instr& instr = shader_[value];
      if (const std::optional<bool> outcome = bounds_.decide(instr)) {
         const Value result =
            instr.bit_size == 1 ? shader_.constant(*outcome, 1) : instr.source(*outcome);
         shader_.replace(value, result);
         progress_ = true;
      }
   }

   void learn(Value condition, bool truth, BlockId arm, unsigned depth = 0)
   {
      const Instr& instr = shader_[condition];
      if (!instr.block)
         return;
      holds_in_.resize(shader_.num_values());
      holds_in_[condition][truth] = arm;
      bounds_.learn(instr, truth, arm);
      if (depth == max_depth || (instr.op != Op::inot && instr.op != (truth ? Op::iand : Op::ior)))
         return;
      for (const Value source : instr.sources())
         learn(source, truth != (instr.op == Op::inot), arm, depth + 1);
   }

   void substitute(Value& source, BlockId block)
   {
      if (!holds_in_.has(source))
         return;
      for (const bool truth : {false, true}) {
         if (const BlockId arm = holds_in_[source][truth];
             arm && dominance_.dominates(arm, block)) {
            source = shader_.constant(truth, 1);
            progress_ = true;
            return;
         }
      }
   }

   /// Skips the selects on `condition` in an operand that matters only when it is `truth`.
   void prune(Value& operand, Value condition, bool truth, unsigned depth = 0)
   {
      Instr& select = shader_[operand];
      if (select.op != Op::bcsel || depth == max_depth)
         return;
      if (uses_.empty())
         uses_ = count_uses(shader_);
      if (select.source(0) == condition) {
         const Value chosen = select.source(truth ? 1 : 2);
         uses_.at_or_grow(chosen) += uses_[operand] > 1;
         operand = chosen;
         progress_ = true;
      } else if (uses_[operand] == 1) {
         prune(select.source(1), condition, truth, depth + 1);
         prune(select.source(2), condition, truth, depth + 1);
      }
   }

   Shader& shader_;
   const std::vector<BlockId> order_;
   const Dominance dominance_;
   BranchBounds bounds_;
   /// The latest arm in which a value is false, and the latest in which it is true.
   IdVector<Value, std::array<BlockId, 2>> holds_in_;
   UseCounts uses_; ///< Empty until needed, and never too low.
   bool progress_ = false;
};

} // namespace

bool opt_conditions(Shader& shader)
{
   return Conditions(shader).run();
}

} // namespace halfpipe::nir
