// The resources that shaders can reach: descriptors, push constants and device addresses.

#pragma once

#include "execution/device/sampler.h"

#include <span>

namespace halfpipe::device {

/// A descriptor of any type. The members that its type does not use keep their defaults, which read
/// as zeros.
struct Descriptor {
   Memory buffer;   ///< The bound range, with any dynamic offset applied.
   ImageView image; ///< Also a texel buffer or an input attachment.
   Sampler sampler;
};

class Bindings {
public:
   /// The descriptor, to be filled in. Invalidates what the other functions returned.
   Descriptor& at(uint32_t set, uint32_t binding, uint32_t element = 0);

   /// Gives a binding the caller's descriptors without copying them. They must outlive their use
   /// here, and `at` may not be called for that binding.
   void borrow(uint32_t set, uint32_t binding, std::span<const Descriptor> elements);

   /// The elements of a binding, up to the last one that was set.
   std::span<const Descriptor> array(uint32_t set, uint32_t binding) const;

   /// Null if nothing is bound there.
   const Descriptor* find(uint32_t set, uint32_t binding, uint32_t element = 0) const
   {
      const std::span<const Descriptor> elements = array(set, binding);
      return element < elements.size() ? &elements[element] : nullptr;
   }

   /// The bytes from a device address to the end of its buffer; empty if it lies in none.
   Memory at_address(uint64_t address) const
   {
      return addresses ? addresses->find(address) : Memory{};
   }

   std::vector<uint8_t> push_constants; ///< Those past the end read as zeros.
   const AddressSpace* addresses = nullptr;

private:
   struct Binding {
      uint32_t set;
      uint32_t binding;
      std::vector<Descriptor> elements;
      std::span<const Descriptor> borrowed; ///< In place of `elements`.
   };

   std::vector<Binding> bindings_;
};

} // namespace halfpipe::device
