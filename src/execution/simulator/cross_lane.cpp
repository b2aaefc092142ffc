// Instructions by which fibers see each other (docs/adreno/semantics.md section 10).

#include "execution/simulator/floats.h"
#include "execution/simulator/wave.h"

#include <cassert>

namespace halfpipe::sim {
namespace {

using enum Opcode;

/// Writes each channel in the mask, as `compute(result, source, destination)` gives it. No channel
/// sees another's result.
template <typename Compute>
void for_each_channel(Wave& wave, const Instruction& in, Compute compute)
{
   std::array<Values, 4> results;
   for_each_bit(in.mask, [&](unsigned i) {
      compute(results[i], cell_of(in.src[0]) + i, cell_of(in.dst) + i);
   });
   for_each_bit(in.mask,
                [&](unsigned i) { wave.registers.write(cell_of(in.dst) + i, results[i]); });
}

void copy_fiber(Values& result, unsigned to, const RegisterFile& registers, Cell cell,
                unsigned from)
{
   const Undefined undefined = registers.undefined(cell);
   result.lanes[to] = registers.read(cell, from);
   result.undefined.low |= (undefined.low >> from & 1) << to;
   result.undefined.high |= (undefined.high >> from & 1) << to;
}

template <typename Format>
uint32_t difference(uint32_t a, uint32_t b)
{
   return Format::store(Format::load(a) - Format::load(b));
}

/// The fiber whose value shfl gives to `fiber`. It may lie outside the wave.
uint64_t shuffled_fiber(Opcode op, uint64_t fiber, uint32_t distance, unsigned wave_size)
{
   switch (op) {
   case shfl_xor: return fiber ^ distance;
   case shfl_up: return fiber - distance;
   case shfl_down: return fiber + distance;
   case shfl_rup: return (fiber - distance) % wave_size;
   default: assert(op == shfl_rdown); return (fiber + distance) % wave_size;
   }
}

} // namespace

// A neighbour's register is read whether or not that fiber is active. One that never ran has
// nothing defined.
void execute_derivative(Wave& wave, const Step& step)
{
   const Opcode op = step.in.opcode;
   const unsigned distance = is_one_of(op, dsx, dsxpp_1) ? 1 : 2;
   const unsigned ignored = is_one_of(op, dsx, dsy) ? 3 : distance;
   const RegisterFile& registers = wave.registers;
   for_each_channel(wave, step.in, [&](Values& result, Cell source, Cell) {
      const Mask undefined = registers.undefined(source).any();
      const Mask either = undefined | undefined >> distance;
      for_each_invocation(wave.active(), [&](unsigned fiber) {
         const unsigned near = fiber & ~ignored;
         const uint32_t a = registers.read(source, near + distance);
         const uint32_t b = registers.read(source, near);
         result.set(fiber, source.half ? difference<F16>(a, b) : difference<F32>(a, b),
                    has_invocation(either, near));
      });
   });
}

void execute_quad_shuffle(Wave& wave, const Step& step)
{
   const Instruction& in = step.in;
   const RegisterFile& registers = wave.registers;
   const bool indexed = in.opcode == quad_shuffle_brcst;
   const unsigned flip = in.opcode == quad_shuffle_horiz  ? 1
                         : in.opcode == quad_shuffle_vert ? 2
                                                          : 3;
   const Mask no_index = indexed ? registers.undefined(cell_of(in.src[1])).low : 0;
   for_each_channel(wave, in, [&](Values& result, Cell source, Cell) {
      for_each_invocation(wave.active(), [&](unsigned fiber) {
         const unsigned from = indexed
                                  ? (fiber & ~3u) | (registers.read(cell_of(in.src[1]), fiber) & 3)
                                  : fiber ^ flip;
         if (has_invocation(wave.active(), from) && !has_invocation(no_index, fiber))
            copy_fiber(result, fiber, registers, source, from);
         else
            result.set(fiber, 0, true);
      });
   });
}

void execute_cluster_broadcast(Wave& wave, const Step& step)
{
   const unsigned half_cluster = step.in.width / 2;
   for_each_channel(wave, step.in, [&](Values& result, Cell source, Cell destination) {
      for_each_invocation(wave.active(), [&](unsigned fiber) {
         const unsigned first = fiber & ~(2 * half_cluster - 1);
         const uint64_t lower =
            static_cast<uint64_t>(wave.active() >> first) & bit_mask(half_cluster);
         if (fiber & half_cluster && lower)
            copy_fiber(result, fiber, wave.registers, source, first + std::bit_width(lower) - 1);
         else
            copy_fiber(result, fiber, wave.registers, destination, fiber);
      });
   });
}

void execute_shuffle(Wave& wave, const Step& step)
{
   const Instruction& in = step.in;
   const unsigned wave_size = wave.executable.program.wave_size;
   const std::optional<uint32_t> distance =
      in.src[0].kind == Operand::Kind::Register
         ? wave.require_uniform(cell_of(in.src[0]), "the distance")
         : std::optional<uint32_t>(in.src[0].value);
   Values result;
   for_each_invocation(wave.active(), [&](unsigned fiber) {
      const uint64_t from =
         distance ? shuffled_fiber(in.opcode, fiber, *distance, wave_size) : wave_size;
      if (from < wave_size && has_invocation(wave.active(), from))
         copy_fiber(result, fiber, wave.registers, cell_of(in.src[1]), from);
      else
         result.set(fiber, 0, true);
   });
   wave.registers.write(cell_of(in.dst), result);
}

void execute_active_mask(Wave& wave, const Step& step)
{
   for (unsigned i = 0; i <= step.in.repeat; ++i)
      wave.registers.fill(cell_of(step.in.dst) + i, static_cast<uint32_t>(wave.active() >> 32 * i));
}

void execute_fiber_id(Wave& wave, const Step& step)
{
   Values ids;
   for (unsigned fiber = 0; fiber < max_fibers; ++fiber)
      ids.set(fiber, fiber);
   wave.registers.write(cell_of(step.in.dst), ids);
}

} // namespace halfpipe::sim
