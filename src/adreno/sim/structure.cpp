// Checks a program's declarations (interface.md) and the shape of its code: one exit, well-formed
// predicated regions and a well-formed preamble (scheduling.md section 4).

#include "adreno/sim/executable.h"

namespace halfpipe::sim {
namespace {

using enum Opcode;

template <typename... Args>
void declare(bool condition, const Executable& executable, fmt::format_string<Args...> format,
             Args&&... args)
{
   if (!condition)
      illegal("{}: {}", executable.name(), fmt::format(format, std::forward<Args>(args)...));
}

void check_registers(const Executable& executable, const char* what, Register first, unsigned mask)
{
   for_each_bit(mask, [&](unsigned i) {
      declare(in_footprint(first.number + i, first.half, executable.program.footprint), executable,
              "{} lies outside the declared footprint of {} registers", what,
              executable.program.footprint);
   });
}

void check_preload(const Executable& executable, const Preload& preload)
{
   using enum Preload::Kind;
   const Preload::Kind kind = preload.kind;
   const Stage stage = kind <= WorkgroupId ? Stage::Compute
                       : kind <= ViewIndex ? Stage::Vertex
                                           : Stage::Fragment;
   declare(stage == executable.program.stage, executable, "a preload is of another stage");
   declare(preload.reg.half == is_one_of(kind, Face, SampleId), executable,
           "a preload has the wrong width");
   if (kind == WorkgroupId) {
      return declare(preload.reg.number >= row::first_shared &&
                        preload.reg.number + 3u <= row::end_of_shared,
                     executable, "the workgroup id must go to shared registers");
   }
   const bool pair =
      (kind >= PerspPixel && kind <= LinearSample) || is_one_of(kind, FragCoordXy, FragCoordZw);
   check_registers(executable, "a preload", preload.reg, kind == LocalId ? 7 : pair ? 3 : 1);
}

void check_prefetches(const Executable& executable)
{
   const Program& program = executable.program;
   if (program.prefetches.empty())
      return;
   declare(program.prefetches.size() <= 4, executable, "there are more than 4 prefetches");
   const auto pixel_ij_in_r0 = [](const Preload& preload) {
      return preload.kind == Preload::Kind::PerspPixel && preload.reg.number == 0;
   };
   declare(std::ranges::any_of(program.preloads, pixel_ij_in_r0), executable,
           "prefetches need the perspective barycentrics of the pixel in r0.x");
   for (const Prefetch& prefetch : program.prefetches) {
      declare(prefetch.reg.number < 64, executable, "a prefetch's register is past r15.w");
      check_registers(executable, "a prefetch", prefetch.reg, prefetch.mask);
   }
}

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

void check_declarations(const Executable& executable)
{
   const Program& p = executable.program;
   declare(p.wave_size == 64 || (p.wave_size == 128 && p.stage != Stage::Vertex), executable,
           "a wave cannot have {} fibers", p.wave_size);
   declare(p.footprint <= 48 && p.footprint * p.wave_size / 64 <= executable.gpu.register_file,
           executable, "waves of {} fibers with {} registers do not fit the {}", p.wave_size,
           p.footprint, executable.gpu.name);
   declare(p.const_length <= (p.stage == Stage::Compute ? 256 : 512), executable,
           "a const length of {} is more than the stage has", p.const_length);
   declare(p.branch_stack <= 64, executable, "the branch stack holds at most 64 addresses");
   declare(p.shared_bytes <= max_shared_bytes, executable,
           "there are only 32 KiB of shared memory");

   for (const Preload& preload : p.preloads)
      check_preload(executable, preload);
   for (const Attribute& attribute : p.attributes) {
      declare(!attribute.reg.half && attribute.location < device::max_attributes, executable,
              "an attribute needs full registers and a location below 32");
      check_registers(executable, "an attribute", attribute.reg, attribute.mask);
   }
   for (const Output& output : p.outputs) {
      declare(!output.reg.half || output.kind == Output::Kind::Color, executable,
              "only colours may be output from half registers");
      check_registers(executable, "an output", output.reg, output.mask);
   }
   check_prefetches(executable);
}

void check_structure(const Executable& executable)
{
   const std::span<const Step> steps = executable.steps;
   declare(!steps.empty(), executable, "there is no code");
   ShapeChecker checker(steps);
   for (size_t i = 0; i < steps.size(); ++i) {
      try {
         checker.check(i);
      } catch (const Fault& fault) {
         executable.blame(i, fault);
      }
   }
   const auto fetches = [](const Step& step) { return is_varying_fetch(step.in.opcode); };
   declare(executable.program.prefetches.empty() || std::ranges::any_of(steps, fetches), executable,
           "prefetches need a varying fetch, if only a dummy, to free the varying storage");
}

} // namespace halfpipe::sim
