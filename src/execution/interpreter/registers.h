// The values of one wave. Each scalar of the shader has a register of its own, and a register holds
// a *row*: one 64-bit word for each invocation.
//
// A register that is known to be the same in all invocations holds a single word instead. So what
// depends only on uniforms is computed once for the wave. Its row is filled in only if a step asks
// for it.
//
// Each row has a *shadow*, in which a set bit says that the same bit of the value is undefined.

#pragma once

#include "execution/device/invocations.h"

#include <cassert>
#include <cstdlib>
#include <memory>
#include <vector>

namespace halfpipe::interp {

using device::InvocationMask;

/// An index into the RegisterFile. The results of one instruction have consecutive registers.
using Register = uint32_t;

constexpr uint64_t all_bits = ~uint64_t{0};

/// One invocation's value.
struct Scalar {
   uint64_t bits = 0;
   uint64_t undefined = 0; ///< The bits that nothing has defined.

   static Scalar of(uint64_t bits, bool undefined) { return {bits, undefined ? all_bits : 0}; }
};

constexpr Scalar undefined_scalar = {0, all_bits};

class RegisterFile {
public:
   RegisterFile(uint32_t count, unsigned invocations);

   bool is_uniform(Register reg) const { return states_[reg].uniform; }
   InvocationMask undefined(Register reg) const { return states_[reg].undefined; }

   uint64_t bits(Register reg, unsigned invocation) const
   {
      return states_[reg].uniform ? states_[reg].word : row_of(reg)[invocation];
   }

   Scalar read(Register reg, unsigned invocation) const
   {
      const bool partial = device::has_invocation(states_[reg].undefined, invocation);
      return {bits(reg, invocation), partial ? shadow_of(reg)[invocation] : 0};
   }

   /// The bits of all invocations.
   const uint64_t* row(Register reg)
   {
      if (!states_[reg].row_is_current)
         broadcast(reg);
      return row_of(reg);
   }

   /// Gives all invocations one defined value.
   void fill(Register reg, uint64_t bits) { states_[reg] = {0, bits, true, false}; }

   /// The invocations in `preserved` keep their values. All others count as defined from here on,
   /// so the caller must write those that will be read.
   uint64_t* row_for_write(Register reg, InvocationMask preserved)
   {
      if (preserved)
         row(reg);
      states_[reg] = {states_[reg].undefined & preserved, 0, false, true};
      return row_of(reg);
   }

   /// Marks `bits` as undefined. It does nothing if they are zero, so it cannot make a value
   /// defined again: fill() and row_for_write() do that.
   void set_undefined(Register reg, unsigned invocation, uint64_t bits)
   {
      assert(invocation < invocations_);
      if (bits) {
         states_[reg].undefined |= device::invocation_bit(invocation);
         shadow_of(reg)[invocation] = bits;
      }
   }

private:
   struct State {
      InvocationMask undefined = 0; ///< Only these invocations' shadows mean anything.
      uint64_t word = 0;            ///< The value, if it is uniform.
      bool uniform = true;
      bool row_is_current = false; ///< Always true unless the register is uniform.
   };
   using Words = std::unique_ptr<uint64_t[], decltype(&std::free)>;

   static Words allocate(size_t count);
   uint64_t* row_of(Register reg) const { return &rows_[size_t{reg} * invocations_]; }
   uint64_t* shadow_of(Register reg) const { return &shadows_[size_t{reg} * invocations_]; }
   void broadcast(Register reg);

   unsigned invocations_;
   std::vector<State> states_;
   Words rows_;
   Words shadows_;
};

} // namespace halfpipe::interp
