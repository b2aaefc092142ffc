// Fibers that run in lockstep. Those that part at an if take turns, the true ones first, and those
// that leave a construct wait at its end for the rest.

#pragma once

#include "execution/device/fault.h"
#include "execution/interpreter/context.h"

namespace halfpipe::interp {

using Cause = device::Fault::Cause;
using device::for_each_invocation;
using device::has_invocation;
using device::invocation_bit;
using device::lowest_invocation;

/// What the fibers of a wave work on. Only the part for its stage is set.
struct Work {
   unsigned first = 0; ///< The place of fiber 0 in the batch or the workgroup.
   unsigned count = 1;
   const device::VertexInput* vertex_inputs = nullptr;
   device::Vertex* vertices = nullptr;
   const device::QuadBatch* quads = nullptr;
   device::QuadOutputs* quad_outputs = nullptr;
   device::Uvec3 workgroup{};
};

class Wave {
public:
   enum class State : uint8_t { Running, AtBarrier, Ended };

   /// Its fibers have the parts of per-fiber regions from `first_private` on.
   Wave(Context& context, unsigned fibers, uint32_t first_private);

   void start(nir::FunctionId function, const Work& work);
   /// Until it ends or reaches a barrier.
   State run();

   /// The fibers whose value in a slot must survive a write to it.
   InvocationMask kept(Slot slot) const
   {
      return context.program.outlives_loop[slot] ? running & ~active : 0;
   }

   /// Gives the active fibers one value.
   void write(Slot slot, Scalar value);

   /// Sets the results of a step to `compute(fiber, results)` in each active fiber, lowest first.
   /// If they are sure to be `uniform`, only the lowest fiber is asked.
   template <typename Compute>
   void write_each(const Step& step, bool uniform, Compute compute);

   /// Whether all the sources of a step are defined, and the same in all fibers.
   bool has_uniform_sources(const Step& step) const;
   /// The active fibers in which some source of a step is undefined.
   InvocationMask undefined_sources(const Step& step) const;
   /// The active fibers in which a condition holds. Helpers that cannot tell are ended.
   InvocationMask test(Slot condition);

   /// Whether the hook lets these fibers go on with an undefined condition or address.
   bool hook_follows(InvocationMask undefined) const;

   void end_fibers(InvocationMask fibers);

   Context& context;
   Registers registers;
   const uint32_t first_private;
   Work work;

   State state = State::Ended;
   uint32_t next = 0;
   uint64_t steps_taken = 0;
   InvocationMask running = 0;
   InvocationMask active = 0;
   InvocationMask helpers = 0;
   InvocationMask killed = 0;

   struct Construct {
      InvocationMask waiting = 0; ///< At its end.
      InvocationMask in_else = 0;
   };
   std::vector<Construct> constructs;
   std::vector<uint32_t> return_steps;
};

template <typename Compute>
void Wave::write_each(const Step& step, bool uniform, Compute compute)
{
   constexpr unsigned max_components = 16;
   const unsigned count = step.instr->num_components;
   const uint64_t mask = bit_mask(step.instr->bit_size);
   assert(count <= max_components);
   Scalar results[max_components];
   if (uniform) {
      compute(lowest_invocation(active), results);
      for (unsigned i = 0; i < count; ++i)
         write(step.result + i, {results[i].bits & mask, results[i].undefined & mask});
      return;
   }

   uint64_t* rows[max_components];
   for (unsigned i = 0; i < count; ++i)
      rows[i] = registers.open(step.result + i, kept(step.result + i));
   for_each_invocation(active, [&](unsigned fiber) {
      compute(fiber, results);
      for (unsigned i = 0; i < count; ++i) {
         rows[i][fiber] = results[i].bits & mask;
         registers.set_undefined(step.result + i, fiber, results[i].undefined & mask);
      }
   });
}

} // namespace halfpipe::interp
