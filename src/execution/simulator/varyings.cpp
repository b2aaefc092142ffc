#include "execution/simulator/varyings.h"

#include "execution/simulator/floats.h"

#include <utility>

namespace halfpipe::sim {
namespace {

void free_varyings(Wave& wave)
{
   if (wave.active() != wave.running)
      illegal("carries (ei), but not every fiber reaches it");
   if (wave.has_killed)
      illegal("carries (ei), but follows a kill");
   wave.varyings_freed = true;
}

} // namespace

void read_varying(const Wave& wave, unsigned slot, Cell ij, Values& result)
{
   // The storage has 128 slots, and nothing wrote those that the vertices lack.
   if (slot >= wave.primitives[0]->provoking->varyings.size()) {
      result.lanes.fill(0);
      result.undefined = Undefined::in(wave.active());
      return;
   }
   if (wave.executable.program.flat_slots[slot]) {
      for_each_invocation(wave.active(), [&](unsigned fiber) {
         const device::Word word = wave.primitives[fiber / 4]->provoking->varyings[slot];
         result.set(fiber, word.bits, word.undefined);
      });
      return;
   }

   const uint32_t* i = wave.registers.row(ij);
   const uint32_t* j = wave.registers.row(ij + 1);
   result.undefined = Undefined::in(wave.registers.undefined_run(ij, 2));
   // Neighbouring quads are mostly of one primitive.
   const device::Primitive* primitive = nullptr;
   std::array<device::Word, 3> corners;
   for_each_invocation(wave.active(), [&](unsigned fiber) {
      if (std::exchange(primitive, wave.primitives[fiber / 4]) != wave.primitives[fiber / 4]) {
         for (unsigned n = 0; n < corners.size(); ++n)
            corners[n] = primitive->vertices[n]->varyings[slot];
      }
      const device::Word word = device::interpolate(corners, std::bit_cast<float>(i[fiber]),
                                                    std::bit_cast<float>(j[fiber]));
      result.set(fiber, word.bits, word.undefined);
   });
}

void execute_varying_fetch(Wave& wave, const Step& step)
{
   const Instruction& in = step.in;
   if (wave.varyings_freed)
      illegal("fetches a varying after (ei)");

   const bool is_load = in.opcode == Opcode::ldlv;
   const bool discarded = in.dst.value == isa::reg::discard;
   const unsigned count = discarded ? 0 : is_load ? in.count : in.repeat + 1;
   for (unsigned k = 0; k < count; ++k) {
      const Cell ij =
         in.opcode == Opcode::bary_f ? cell_of(in.src[1]) + (in.src[1].advances ? k : 0) : Cell{};
      Values result;
      read_varying(wave, in.src[0].value + (slots_fetched(in) > 1 ? k : 0), ij, result);
      if (in.dst.half) {
         for_each_lane(wave.registers.lanes(),
                       [&](size_t i) { result.lanes[i] = narrow_float(result.lanes[i]); });
      }
      wave.registers.write(cell_of(in.dst) + k, result);
   }
   if (in.ei)
      free_varyings(wave);
}

} // namespace halfpipe::sim
