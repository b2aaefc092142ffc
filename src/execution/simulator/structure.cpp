// Checks the shape of a program's code: one exit, well-formed predicated regions and a well-formed
// preamble (docs/adreno/scheduling.md section 4).

#include "execution/simulator/executable.h"

namespace halfpipe::sim {
namespace {

using enum Opcode;

/// Follows the text from top to bottom.
class ShapeChecker {
public:
   explicit ShapeChecker(std::span<const Step> steps) : steps_(steps), is_target_(steps.size())
   {
      for (size_t i = 0; i < steps.size(); ++i) {
         if (is_branch(steps[i].in.opcode) && target_of(i) < steps.size())
            is_target_[target_of(i)] = true;
      }
   }

   void check(size_t index)
   {
      const Instruction& in = steps_[index].in;
      const bool last = index + 1 == steps_.size();
      if ((in.opcode == end) != last)
         illegal("the last instruction, and no other, must be end");
      if (is_branch(in.opcode) && target_of(index) >= steps_.size())
         illegal("branches out of the program");
      if (index && steps_[index - 1].in.opcode == resinfo_b && !in.ss)
         illegal("follows resinfo without (ss)");
      check_region(index);
      check_preamble(index);
   }

private:
   size_t target_of(size_t index) const { return index + steps_[index].in.target; }

   void check_region(size_t index)
   {
      const Instruction& in = steps_[index].in;
      if (arms_ && (in.jp || is_target_[index]))
         illegal("a predicated region holds a (jp) or a branch target");
      if (arms_ && (is_branch(in.opcode) || is_one_of(in.opcode, Opcode::kill, end, shpe)))
         illegal("is not allowed in a predicated region");

      if (in.opcode == prede) {
         if (!std::exchange(arms_, 0))
            illegal("ends no predicated region");
      } else if (is_one_of(in.opcode, predt, predf)) {
         if (arms_ == 2 || (arms_ == 1 && in.opcode == opener_))
            illegal("predicated regions do not nest");
         if (arms_ == 1 && predicate_changed_)
            illegal("p0.x has changed since the first arm began");
         ++arms_;
         opener_ = in.opcode;
         predicate_changed_ = false;
      }
      predicate_changed_ |= in.dst.kind == Operand::Kind::Register && in.dst.value == isa::reg::p0;
   }

   void check_preamble(size_t index)
   {
      const Instruction& in = steps_[index].in;
      const Opcode op = in.opcode;
      if (op == shps) {
         const size_t body = target_of(index);
         if (in_preamble_ || body <= index + 2 || steps_[body - 1].in.opcode != shpe)
            illegal("must jump to the instruction after shpe");
         in_preamble_ = true;
      } else if (!in_preamble_ && is_one_of(op, stc, ldc_k, shpe)) {
         illegal("is allowed only in a preamble");
      } else if (in_preamble_ && (in.eq || is_varying_fetch(op) || is_visible_store(op) ||
                                  is_one_of(op, Opcode::kill, bar))) {
         illegal("is not allowed in a preamble");
      }
      in_preamble_ &= op != shpe;
   }

   std::span<const Step> steps_;
   std::vector<bool> is_target_;
   unsigned arms_ = 0;
   Opcode opener_ = nop;
   bool predicate_changed_ = false;
   bool in_preamble_ = false;
};

} // namespace

void check_structure(const Executable& executable)
{
   const std::span<const Step> steps = executable.steps;
   if (steps.empty())
      illegal("{}: there is no code", executable.name());
   ShapeChecker checker(steps);
   for (size_t i = 0; i < steps.size(); ++i) {
      try {
         checker.check(i);
      } catch (const Fault& fault) {
         executable.blame(i, fault);
      }
   }
   const auto fetches = [](const Step& step) { return is_varying_fetch(step.in.opcode); };
   if (!executable.program.prefetches.empty() && std::ranges::none_of(steps, fetches)) {
      illegal("{}: prefetches need a varying fetch, if only a dummy, to free the varying storage",
              executable.name());
   }
}

} // namespace halfpipe::sim
