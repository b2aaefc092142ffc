// Where a category 6 instruction points, for each fiber (docs/adreno/semantics.md section 8).

#pragma once

#include "execution/simulator/descriptors.h"

namespace halfpipe::sim {

class Addressing {
public:
   /// Fails if an address or an index is undefined.
   Addressing(Wave& wave, const Instruction& in);

   /// The active fibers that have an address. Only helpers can lack one.
   Mask fibers() const { return fibers_; }
   unsigned element_bytes() const { return element_bytes_; }

   /// The bytes of `count` elements. Fewer, past the end of a descriptor's range; other memory has
   /// no such protection, and fails. Nothing if the address is wild and the run goes on.
   std::optional<device::Memory> bytes(unsigned fiber, unsigned count) const;

   /// If all of `fibers` point at the same bytes, the last that is no helper. It can act for all.
   std::optional<unsigned> representative(Mask fibers) const;

   /// One memory that all fibers index.
   struct Array {
      uint64_t offset(unsigned fiber) const { return uint64_t{indices[fiber] + bias} * stride; }

      device::Memory memory;
      const uint32_t* indices;
      uint32_t bias;
      unsigned stride;
   };

   /// For shared memory, and for a storage buffer that the instruction names itself. The caller
   /// must check the offsets.
   std::optional<Array> array() const;

   struct Texel {
      const device::ImageView* view; ///< Null if the index is wild and the run goes on.
      device::TexelPosition position;
   };

   /// For a typed access.
   Texel texel(unsigned fiber) const;

private:
   uint32_t read(unsigned source, unsigned component, unsigned fiber) const;
   const Descriptor* buffer_descriptor(unsigned fiber) const;
   std::optional<device::Memory> in_buffer(unsigned fiber, unsigned size) const;
   std::optional<device::Memory> in_global(unsigned fiber, unsigned size) const;
   std::optional<device::Memory> unprotected(const char* space, uint64_t address,
                                             device::Memory rest, unsigned fiber,
                                             unsigned size) const;

   Wave& wave_;
   const Instruction& in_;
   DescriptorRef descriptor_;
   Mask fibers_;
   unsigned element_bytes_;
   bool by_descriptor_;
};

} // namespace halfpipe::sim
