// How a preamble hands its results to the body: stc, ldc.k, ldg.k and stsc
// (docs/adreno/semantics.md sections 7 and 8, and a7xx.md section 8).

#include "execution/simulator/addressing.h"

namespace halfpipe::sim {
namespace {

using Wait = ConstantFile::Wait;

void check_range(const Wave& wave, uint32_t first, uint32_t count)
{
   const uint32_t length = wave.executable.program.const_length;
   if (first + count > 4 * length) {
      illegal("writes constant words {} to {}, past the declared const length of {}", first,
              first + count - 1, length);
   }
}

/// Copies the vec4s that the one fiber of the preamble points at to constant word `first`.
void copy_vec4s(Wave& wave, const Instruction& in, uint32_t first)
{
   const Addressing addressing(wave, in);
   const unsigned fiber = lowest_invocation(wave.active());
   const uint32_t words = 4 * in.count;
   check_range(wave, first, words);
   const std::optional<device::Memory> source =
      has_invocation(addressing.fibers(), fiber) ? addressing.bytes(fiber, words) : std::nullopt;
   for (uint32_t i = 0; i < words; ++i) {
      if (source)
         wave.resources.constants.load(first + i, *source, uint64_t{4} * i, Wait::Sy);
      else
         wave.resources.constants.set(first + i, {.wait = Wait::Sy});
   }
}

} // namespace

void execute_store_constants(Wave& wave, const Step& step)
{
   const Instruction& in = step.in;
   const uint32_t first = in.dst.value + (in.a1 ? read_a1(wave) : 0);
   const unsigned fiber = lowest_invocation(wave.active());
   const unsigned per_word = in.src[1].half ? 2 : 1;
   check_range(wave, first, div_round_up(in.count, per_word));
   for (unsigned i = 0; i < in.count; i += per_word) {
      const Cell cell = cell_of(in.src[1]) + i;
      const Undefined undefined = wave.registers.undefined(cell);
      ConstantFile::Entry word = {.bits = wave.registers.read(cell, fiber),
                                  .low_undefined = has_invocation(undefined.low, fiber),
                                  .high_undefined =
                                     cell.half || has_invocation(undefined.high, fiber),
                                  .wait = Wait::Ss};
      // Halves are packed two to a word.
      if (cell.half && i + 1 < in.count) {
         word.bits |= wave.registers.read(cell + 1, fiber) << 16;
         word.high_undefined = has_invocation(wave.registers.undefined(cell + 1).low, fiber);
      }
      wave.resources.constants.set(first + i / per_word, word);
   }
}

void execute_copy_constants(Wave& wave, const Step& step)
{
   const Operand& offset = step.in.src[0];
   const uint32_t first = read_a1(wave);
   const uint32_t first_vec4 = offset.kind == Operand::Kind::Register
                                  ? wave.require_uniform(cell_of(offset), "the offset").value_or(0)
                                  : offset.value;
   if (first % 16 || first_vec4 % 4)
      illegal("copies from vec4 {} to word {}; both must be multiples of 4 vec4s", first_vec4,
              first);
   copy_vec4s(wave, step.in, first);
}

void execute_copy_global_constants(Wave& wave, const Step& step)
{
   copy_vec4s(wave, step.in, step.in.dst.value);
}

void execute_copy_push_constants(Wave& wave, const Step& step)
{
   const Instruction& in = step.in;
   Resources& resources = wave.resources;
   check_range(wave, in.dst.value, in.count);
   for (uint32_t i = 0; i < in.count; ++i) {
      resources.constants.load(in.dst.value + i, resources.push_constants,
                               uint64_t{4} * (in.offset + i), Wait::Ss);
   }
}

} // namespace halfpipe::sim
