// Turns the address of a step into memory or a descriptor, and checks it on the way.

#pragma once

#include "execution/interpreter/wave.h"

namespace halfpipe::interp {

/// A bad address is a Fault, except in a helper invocation. There the access simply finds no
/// memory.
class Addressing {
public:
   /// `which` picks among a step's addresses: a copy has two, and so has a texture instruction.
   Addressing(Wave& wave, const Step& step, unsigned which = 0);

   const Address& address;

   /// The active invocations, less those whose address is undefined or has an index out of range.
   InvocationMask valid() const { return valid_; }
   /// The invocations whose address is undefined.
   InvocationMask undefined() const { return undefined_; }
   /// Whether all invocations reach the same bytes.
   bool is_uniform() const { return uniform_ && !region_->private_bytes; }

   uint64_t pointer(unsigned invocation) const;

   /// The bytes from the address to the end of its variable or buffer. Empty if it is out of range.
   device::Memory memory_from_address(unsigned invocation) const
   {
      if (!uniform_)
         return locate(invocation);
      if (!region_->private_bytes)
         return first_memory_;
      return region_->of_invocation(wave_.first_private + invocation).slice(offset_);
   }

   /// Null in a invocation that is not valid.
   const device::Descriptor* descriptor(unsigned invocation) const;

   /// Handles an access that does not fit memory_from_address(). It throws a Fault, unless the
   /// access is robust or the invocation is a helper.
   void report_overrun(unsigned invocation) const;

   /// With Options::detect_races, records the access, and throws a Fault if it races.
   void check_race(const device::Memory& bytes, RaceDetector::Kind kind, unsigned invocation) const;
   bool may_race() const { return may_race_; }

private:
   void check_indices();
   device::Memory locate(unsigned invocation) const;

   Wave& wave_;
   InvocationMask valid_;
   InvocationMask undefined_;
   bool may_race_;
   /// Whether all invocations have the same valid pointer. Only then are the next three set.
   bool uniform_ = false;
   const Region* region_ = nullptr;
   uint32_t offset_ = 0;
   device::Memory first_memory_;
};

/// The texel that a storage image instruction names.
device::TexelPosition texel_position(const Wave& wave, const Step& step,
                                     const device::ImageView& view, unsigned invocation);
/// The active invocations in which that position is defined. Throws a Fault if it is undefined in
/// one that is no helper.
InvocationMask check_texel_position(const Wave& wave, const Step& step);

} // namespace halfpipe::interp
