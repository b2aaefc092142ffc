// The steps that steer a wave.

#include "execution/interpreter/steps.h"
#include "execution/interpreter/wave.h"

namespace halfpipe::interp {
namespace {

void move(Wave& wave, Slot to, Slot from, InvocationMask kept)
{
   Registers& registers = wave.registers;
   const bool uniform = registers.is_uniform(from);
   const bool agrees = uniform && registers.is_uniform(to) && !(registers.undefined(to) & kept) &&
                       registers.bits(to, 0) == registers.bits(from, 0);
   if (uniform && (!kept || agrees)) {
      registers.fill(to, registers.bits(from, 0));
   } else if (!kept) {
      std::copy_n(registers.row(from), wave.work.count, registers.open(to, 0));
   } else {
      const uint64_t* source = registers.row(from);
      uint64_t* row = registers.open(to, kept);
      for_each_invocation(wave.active, [&](unsigned fiber) { row[fiber] = source[fiber]; });
   }
   for_each_invocation(registers.undefined(from) & wave.active, [&](unsigned fiber) {
      registers.set_undefined(to, fiber, registers.read(from, fiber).undefined);
   });
}

/// Only loops and calls let a wave take more steps than the program has.
void check_step_limit(const Wave& wave)
{
   const uint64_t limit = wave.context.options.step_limit;
   if (wave.steps_taken > limit)
      fault(Cause::Endless, "has not ended after {} instructions", limit);
}

} // namespace

void execute_move(Wave& wave, const Step& step)
{
   move(wave, step.result, step.sources[0], wave.kept(step.result));
}

/// For a phi after a construct, which already holds the values of the fibers that wait there.
void execute_move_and_join(Wave& wave, const Step& step)
{
   move(wave, step.result, step.sources[0],
        wave.kept(step.result) | wave.constructs[step.detail].waiting);
}

void execute_if(Wave& wave, const Step& step)
{
   const InvocationMask taken = wave.test(step.sources[0]);
   wave.constructs[step.detail].in_else = wave.active & ~taken;
   wave.active = taken;
}

void execute_else(Wave& wave, const Step& step)
{
   wave.active = wave.constructs[step.detail].in_else & wave.running;
}

void execute_break(Wave& wave, const Step& step)
{
   wave.constructs[step.detail].waiting |= std::exchange(wave.active, 0);
}

void execute_join(Wave& wave, const Step& step)
{
   wave.active = std::exchange(wave.constructs[step.detail].waiting, 0) & wave.running;
}

void execute_repeat(Wave& wave, const Step& step)
{
   check_step_limit(wave);
   wave.next = step.detail;
}

void execute_call(Wave& wave, const Step& step)
{
   check_step_limit(wave);
   const nir::FunctionId callee = step.instr->callee();
   if (wave.return_steps.size() >= wave.context.shader.functions.size())
      fault(Cause::Endless, "'{}' calls itself", wave.context.shader.functions[callee].name);
   for (uint32_t i = 0; i < step.sources.size(); ++i)
      move(wave, step.result + i, step.sources[i], 0);
   wave.context.regions.reset_function(callee, wave.first_private, wave.work.count);
   wave.constructs[step.detail].waiting = wave.active;
   wave.return_steps.push_back(std::exchange(wave.next, wave.context.program.entries[callee]));
}

void execute_return(Wave& wave, const Step&)
{
   wave.active = wave.running; // The join that follows a call narrows it again.
   if (wave.return_steps.empty()) {
      wave.state = Wave::State::Ended;
      return;
   }
   wave.next = wave.return_steps.back();
   wave.return_steps.pop_back();
}

void execute_kill(Wave& wave, const Step& step)
{
   const InvocationMask fibers = wave.test(step.sources[0]);
   wave.killed |= fibers;
   wave.helpers |= fibers;
   const bool stays = step.instr->op == nir::Op::demote_if && wave.context.program.needs_helpers;
   wave.end_fibers(stays ? 0 : fibers);
}

void execute_barrier(Wave& wave, const Step& step)
{
   if (!step.instr->waits())
      return;
   if (wave.active != wave.running) {
      fault(Cause::DivergentBarrier, "waits for invocation {}, which does not come",
            wave.work.first + lowest_invocation(wave.running & ~wave.active));
   }
   if (wave.context.shader.info.stage == Stage::Compute)
      wave.state = Wave::State::AtBarrier;
}

} // namespace halfpipe::interp
