// Turns the address of a step into memory or a descriptor, and checks it on the way.

#pragma once

#include "execution/interpreter/wave.h"

namespace halfpipe::interp {

/// What is a fault in any other fiber only gives a helper nothing.
class Addressing {
public:
   /// `which` counts the addresses of the step.
   Addressing(Wave& wave, const Step& step, unsigned which = 0);

   const Address& address;

   /// The active fibers, less those whose address is undefined or has an index out of range.
   InvocationMask valid() const { return valid_; }
   /// The fibers whose address is undefined.
   InvocationMask undefined() const { return undefined_; }
   /// Whether all fibers reach the same bytes.
   bool is_uniform() const { return uniform_ && !region_->fiber_bytes; }

   uint64_t pointer(unsigned fiber) const;

   /// From the address to the end of its memory, which may be nothing.
   device::Memory rest(unsigned fiber) const
   {
      if (!uniform_)
         return locate(fiber);
      if (!region_->fiber_bytes)
         return first_rest_;
      return region_->of_fiber(wave_.first_private + fiber).slice(offset_);
   }

   /// Null in a fiber that is not valid.
   const device::Descriptor* descriptor(unsigned fiber) const;

   /// For an access that does not lie within rest(). Returns only if that is harmless.
   void report_overrun(unsigned fiber) const;

   /// Reports a race, if those are looked for.
   void note(const device::Memory& bytes, RaceDetector::Kind kind, unsigned fiber) const;
   bool may_race() const { return may_race_; }

private:
   void check_indices();
   device::Memory locate(unsigned fiber) const;

   Wave& wave_;
   InvocationMask valid_;
   InvocationMask undefined_;
   bool may_race_;
   bool uniform_ = false; ///< The pointer is, and the next three are set.
   const Region* region_ = nullptr;
   uint32_t offset_ = 0;
   device::Memory first_rest_;
};

/// The texel that a storage image instruction names.
device::TexelPosition texel_position(const Wave& wave, const Step& step,
                                     const device::ImageView& view, unsigned fiber);
/// The active fibers in which that position is defined. Any other must be a helper.
InvocationMask check_texel_position(const Wave& wave, const Step& step);

} // namespace halfpipe::interp
