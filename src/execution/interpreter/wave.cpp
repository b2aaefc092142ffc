#include "execution/interpreter/wave.h"

#include "execution/interpreter/hook.h"

namespace halfpipe::interp {
namespace {

/// The same fault, with the stage, the line and the instruction in its message.
device::Fault with_location(const nir::Shader& shader, const Step& step, const device::Fault& cause)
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

Wave::Wave(Context& context, unsigned invocations, uint32_t first_private)
   : context(context), registers(context.program.outlives_loop.size(), invocations),
     first_private(first_private)
{
   for (const auto& [reg, value] : context.program.constants) {
      registers.fill(reg, value.bits);
      for (unsigned invocation = 0; value.undefined && invocation < invocations; ++invocation)
         registers.set_undefined(reg, invocation, value.undefined);
   }
}

void Wave::start(nir::FunctionId function, const Work& new_work)
{
   assert(new_work.count <= context.wave_size);
   work = new_work;
   running = device::first_invocations(work.count);
   helpers = killed = 0;
   for (unsigned invocation = 0; work.quads && invocation < work.count; ++invocation) {
      if (!work.quads->coverage[work.first + invocation])
         helpers |= invocation_bit(invocation);
   }
   active = running;
   state = State::Running;
   end_invocations(context.program.needs_helpers ? 0 : helpers);

   next = context.program.entries[function];
   steps_taken = 0;
   constructs.assign(context.program.constructs, {});
   return_steps.clear();
   context.regions.reset_private(first_private, work.count);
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
         assert(!(active & ~running));
         if (!active)
            next = program.list_ends[step->block_list];
      }
   } catch (const device::Fault& fault) {
      throw with_location(context.shader, *step, fault);
   }
   return state;
}

void Wave::write(Register reg, Scalar value)
{
   if (const InvocationMask others = preserved(reg)) {
      uint64_t* row = registers.row_for_write(reg, others);
      for_each_invocation(active, [&](unsigned invocation) { row[invocation] = value.bits; });
   } else {
      registers.fill(reg, value.bits);
   }
   for_each_invocation(value.undefined ? active : 0, [&](unsigned invocation) {
      registers.set_undefined(reg, invocation, value.undefined);
   });
}

bool Wave::has_uniform_sources(const Step& step) const
{
   return std::ranges::all_of(step.sources, [&](Register reg) {
      return registers.is_uniform(reg) && !(registers.undefined(reg) & active);
   });
}

InvocationMask Wave::undefined_sources(const Step& step) const
{
   InvocationMask undefined = 0;
   for (const Register reg : step.sources)
      undefined |= registers.undefined(reg);
   return undefined & active;
}

bool Wave::hook_follows(InvocationMask undefined) const
{
   Hook* hook = context.options.hook;
   // A mask cannot name all the invocations of a workgroup.
   return hook && !has_workgroups(stage()) &&
          hook->follows_undefined_bits(stage(), undefined << work.first);
}

InvocationMask Wave::test(Register condition)
{
   const InvocationMask undefined = registers.undefined(condition) & active;
   if (undefined && !hook_follows(undefined)) {
      if (undefined & ~helpers) {
         fault(Cause::UndefinedBranch, "branches on a value that is undefined in invocation {}",
               work.first + lowest_invocation(undefined & ~helpers));
      }
      end_invocations(undefined);
   }
   if (registers.is_uniform(condition))
      return registers.bits(condition, 0) ? active : 0;

   const uint64_t* row = registers.row(condition);
   uint64_t halves[2] = {};
   for (unsigned invocation = 0; invocation < work.count; ++invocation)
      halves[invocation / 64] |= (row[invocation] & 1) << invocation % 64;
   return (InvocationMask{halves[1]} << 64 | halves[0]) & active;
}

/// Also ends the helpers of each quad that has nothing but helpers left.
void Wave::end_invocations(InvocationMask invocations)
{
   running &= ~invocations;
   running &= device::whole_quads(running & ~helpers);
   active &= running;
   if (!running)
      state = State::Ended;
}

} // namespace halfpipe::interp
