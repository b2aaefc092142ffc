// How a preamble hands its results to the body: stc and ldc.k
// (docs/adreno/semantics.md sections 7 and 8).

#include "execution/simulator/addressing.h"

namespace halfpipe::sim {
namespace {

void check_range(const Wave& wave, uint32_t first, uint32_t count)
{
   const uint32_t length = wave.executable.program.const_length;
   if (first + count > 4 * length) {
      illegal("writes constant words {} to {}, past the declared const length of {}", first,
              first + count - 1, length);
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
                                  .pending = true};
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
   const Instruction& in = step.in;
   const Addressing addressing(wave, in);
   const unsigned fiber = lowest_invocation(wave.active());
   const uint32_t first = read_a1(wave);
   const uint32_t words = 4 * in.count;
   const uint32_t first_vec4 = in.src[0].kind == Operand::Kind::Register
                                  ? wave.registers.read(cell_of(in.src[0]), fiber)
                                  : in.src[0].value;
   if (first % 16 || first_vec4 % 4)
      illegal("copies from vec4 {} to word {}; both must be multiples of 4 vec4s", first_vec4,
              first);
   check_range(wave, first, words);

   const std::optional<device::Memory> source =
      has_invocation(addressing.fibers(), fiber) ? addressing.bytes(fiber, words) : std::nullopt;
   for (uint32_t i = 0; i < words; ++i) {
      if (source)
         wave.resources.constants.load(first + i, *source, 4 * i, true);
      else
         wave.resources.constants.set(first + i, {.pending = true});
   }
}

} // namespace halfpipe::sim
