#include "execution/interpreter/wave.h"

#include "execution/interpreter/hook.h"
#include "util/stage.h"

namespace halfpipe::interp {
namespace {

/// Says where in the shader a fault arose.
device::Fault blamed(const nir::Shader& shader, const Step& step, const device::Fault& cause)
{
   const auto [line, file] = std::pair<unsigned, unsigned>(step.position.line, step.position.file);
   std::string where = fmt::format("{} shader", stage_name(shader.info.stage));
   if (line)
      where += fmt::format(", line {}", line);
   if (step.instr)
      where += fmt::format(", {}", step.instr->info().name);
   device::Fault fault(cause.cause, fmt::format("{}: {}", where, cause.what()));
   if (line && file < shader.files.size())
      fault.file = shader.files[file];
   return fault;
}

} // namespace

Wave::Wave(Context& context, unsigned fibers, uint32_t first_private)
   : context(context), registers(context.program.outlives_loop.size(), fibers),
     first_private(first_private)
{
   for (const auto& [slot, value] : context.program.constants) {
      registers.fill(slot, value.bits);
      for (unsigned fiber = 0; value.undefined && fiber < fibers; ++fiber)
         registers.set_undefined(slot, fiber, value.undefined);
   }
}

void Wave::start(nir::FunctionId function, const Work& new_work)
{
   work = new_work;
   running = device::first_invocations(work.count);
   helpers = killed = 0;
   for (unsigned fiber = 0; work.quads && fiber < work.count; ++fiber) {
      if (!work.quads->coverage[work.first + fiber])
         helpers |= invocation_bit(fiber);
   }
   active = running;
   state = State::Running;
   end_fibers(context.program.needs_helpers ? 0 : helpers);

   next = context.program.entries[function];
   steps_taken = 0;
   constructs.assign(context.program.constructs, {});
   return_steps.clear();
   context.regions.reset_fibers(first_private, work.count);
}

Wave::State Wave::run()
{
   if (state == State::AtBarrier)
      state = State::Running;
   const Program& program = context.program;
   const Step* step = nullptr;
   try {
      while (state == State::Running) {
         step = &program.steps[next++];
         ++steps_taken;
         step->execute(*this, *step);
         if (!active)
            next = program.list_ends[step->list];
      }
   } catch (const device::Fault& fault) {
      throw blamed(context.shader, *step, fault);
   }
   return state;
}

void Wave::write(Slot slot, Scalar value)
{
   if (const InvocationMask others = kept(slot)) {
      uint64_t* row = registers.open(slot, others);
      for_each_invocation(active, [&](unsigned fiber) { row[fiber] = value.bits; });
   } else {
      registers.fill(slot, value.bits);
   }
   for_each_invocation(value.undefined ? active : 0, [&](unsigned fiber) {
      registers.set_undefined(slot, fiber, value.undefined);
   });
}

bool Wave::has_uniform_sources(const Step& step) const
{
   return std::ranges::all_of(step.sources, [&](Slot slot) {
      return registers.is_uniform(slot) && !(registers.undefined(slot) & active);
   });
}

InvocationMask Wave::undefined_sources(const Step& step) const
{
   InvocationMask undefined = 0;
   for (const Slot slot : step.sources)
      undefined |= registers.undefined(slot);
   return undefined & active;
}

bool Wave::hook_follows(InvocationMask undefined) const
{
   Hook* hook = context.options.hook;
   const Stage stage = context.shader.info.stage;
   return hook && stage != Stage::Compute &&
          hook->follows_undefined_bits(stage, undefined << work.first);
}

InvocationMask Wave::test(Slot condition)
{
   const InvocationMask undefined = registers.undefined(condition) & active;
   if (undefined && !hook_follows(undefined)) {
      if (undefined & ~helpers) {
         fault(Cause::UndefinedBranch, "branches on a value that is undefined in fiber {}",
               work.first + lowest_invocation(undefined & ~helpers));
      }
      end_fibers(undefined);
   }
   if (registers.is_uniform(condition))
      return registers.bits(condition, 0) ? active : 0;

   const uint64_t* row = registers.row(condition);
   uint64_t halves[2] = {};
   for (unsigned fiber = 0; fiber < work.count; ++fiber)
      halves[fiber / 64] |= (row[fiber] & 1) << fiber % 64;
   return (InvocationMask{halves[1]} << 64 | halves[0]) & active;
}

/// Helpers end as soon as nobody is left in their quad to help.
void Wave::end_fibers(InvocationMask fibers)
{
   running &= ~fibers;
   running &= device::whole_quads(running & ~helpers);
   active &= running;
   if (!running)
      state = State::Ended;
}

} // namespace halfpipe::interp
