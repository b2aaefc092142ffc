// The values of one wave. Each has a row with a word for every fiber, but one that is the same in
// all of them is kept as a single word, so that what depends only on uniforms is computed once.

#pragma once

#include "execution/device/invocations.h"

#include <cstdlib>
#include <memory>
#include <vector>

namespace halfpipe::interp {

using device::InvocationMask;

/// Where a scalar lives. The results of one instruction have consecutive slots.
using Slot = uint32_t;

constexpr uint64_t all_bits = ~uint64_t{0};

/// One fiber's value.
struct Scalar {
   uint64_t bits = 0;
   uint64_t undefined = 0; ///< The bits that nothing has defined.

   static Scalar of(uint64_t bits, bool undefined) { return {bits, undefined ? all_bits : 0}; }
};

constexpr Scalar undefined_scalar = {0, all_bits};

class Registers {
public:
   Registers(uint32_t slots, unsigned fibers);

   bool is_uniform(Slot slot) const { return states_[slot].uniform; }
   InvocationMask undefined(Slot slot) const { return states_[slot].undefined; }

   uint64_t bits(Slot slot, unsigned fiber) const
   {
      return states_[slot].uniform ? states_[slot].word : row_of(slot)[fiber];
   }

   Scalar read(Slot slot, unsigned fiber) const
   {
      const bool partial = device::has_invocation(states_[slot].undefined, fiber);
      return {bits(slot, fiber), partial ? shadow_of(slot)[fiber] : 0};
   }

   /// The bits of all fibers.
   const uint64_t* row(Slot slot)
   {
      if (!states_[slot].row_is_current)
         spread(slot);
      return row_of(slot);
   }

   /// Gives all fibers one defined value.
   void fill(Slot slot, uint64_t bits) { states_[slot] = {0, bits, true, false}; }

   /// The row, for writing. The fibers in `kept` hold their values, and the others become defined.
   uint64_t* open(Slot slot, InvocationMask kept)
   {
      if (kept)
         row(slot);
      states_[slot] = {states_[slot].undefined & kept, 0, false, true};
      return row_of(slot);
   }

   /// For a fiber that fill() or open() has just left defined.
   void set_undefined(Slot slot, unsigned fiber, uint64_t bits)
   {
      if (bits) {
         states_[slot].undefined |= device::invocation_bit(fiber);
         shadow_of(slot)[fiber] = bits;
      }
   }

private:
   struct State {
      InvocationMask undefined = 0; ///< Only these fibers' shadows mean anything.
      uint64_t word = 0;
      bool uniform = true;
      bool row_is_current = false;
   };
   using Words = std::unique_ptr<uint64_t[], decltype(&std::free)>;

   static Words allocate(size_t count);
   uint64_t* row_of(Slot slot) const { return &rows_[size_t{slot} * fibers_]; }
   uint64_t* shadow_of(Slot slot) const { return &shadows_[size_t{slot} * fibers_]; }
   void spread(Slot slot);

   unsigned fibers_;
   std::vector<State> states_;
   Words rows_;
   Words shadows_;
};

} // namespace halfpipe::interp
