// The arithmetic of categories 1 to 4, as loops over lanes. An instruction is a short chain of
// them, chosen once when it is decoded. A half source arrives zero-extended, and only the low 16
// bits of a half result count.

#pragma once

#include "adreno/isa/instruction.h"
#include "execution/simulator/registers.h"
#include "util/small_vector.h"

namespace halfpipe::sim {

using Kernel = void (*)(uint32_t* __restrict out, const uint32_t* a, const uint32_t* b,
                        const uint32_t* c, unsigned lanes);

/// The first kernel takes the sources; each later one takes the result before it.
using KernelChain = SmallVector<Kernel, 3>;

template <typename Function>
HALFPIPE_LANE_LOOP void lane_loop(uint32_t* __restrict out, const uint32_t* a, const uint32_t* b,
                                  const uint32_t* c, unsigned lanes)
{
   const size_t end = lanes & ~(lane_group - 1);
   for (size_t i = 0; i < end; ++i) {
      if constexpr (std::is_invocable_v<Function, uint32_t>)
         out[i] = Function{}(a[i]);
      else if constexpr (std::is_invocable_v<Function, uint32_t, uint32_t>)
         out[i] = Function{}(a[i], b[i]);
      else
         out[i] = Function{}(a[i], b[i], c[i]);
   }
}

/// The loop for a function of one, two or three words.
template <typename Function>
Kernel lanewise(Function)
{
   return lane_loop<Function>;
}

/// The loop for a comparison of what `Read` makes of two words.
template <typename Read>
Kernel comparison(isa::Condition condition, Read)
{
   using enum isa::Condition;
   switch (condition) {
   case Lt: return lanewise([](uint32_t a, uint32_t b) { return Read{}(a) < Read{}(b); });
   case Le: return lanewise([](uint32_t a, uint32_t b) { return Read{}(a) <= Read{}(b); });
   case Gt: return lanewise([](uint32_t a, uint32_t b) { return Read{}(a) > Read{}(b); });
   case Ge: return lanewise([](uint32_t a, uint32_t b) { return Read{}(a) >= Read{}(b); });
   case Eq: return lanewise([](uint32_t a, uint32_t b) { return Read{}(a) == Read{}(b); });
   case Ne: break;
   }
   return lanewise([](uint32_t a, uint32_t b) { return Read{}(a) != Read{}(b); });
}

/// Each is null unless the instruction is of its kind and has a known meaning at that width.
Kernel float_kernel(const isa::Instruction& in, bool half);
Kernel integer_kernel(const isa::Instruction& in, bool half);

/// The (sat) of a float result.
Kernel saturate_kernel(bool half);

/// Empty where bits are only copied. Throws a Fault if the hardware cannot convert so.
KernelChain conversion_kernels(isa::Type from, isa::Type to, isa::Round round);

} // namespace halfpipe::sim
