// Finds the descriptor that an instruction means, for each fiber
// (docs/adreno/semantics.md sections 8 and 9).

#pragma once

#include "execution/simulator/wave.h"

namespace halfpipe::sim {

class DescriptorRef {
public:
   DescriptorRef() = default;
   /// One entry for all fibers.
   DescriptorRef(const Wave& wave, const DescriptorTable& table, uint32_t entry);
   /// The entry in a register. Fails if it is undefined, or differs where `mode` forbids that.
   DescriptorRef(const Wave& wave, const DescriptorTable& table, Cell index, isa::IndexMode mode);

   /// Of a category 6 instruction.
   static DescriptorRef of_memory_access(const Wave& wave, const Instruction& in);
   /// Of a category 5 instruction.
   static DescriptorRef of_texture(const Wave& wave, const Instruction& in);
   static DescriptorRef of_sampler(const Wave& wave, const Instruction& in);

   /// Fails unless the table has an entry at the fiber's index, of whatever kind.
   void check_in_table(unsigned fiber) const;

   /// Kind::None if there is no such entry.
   Descriptor::Kind kind(unsigned fiber) const;

   /// Fails unless the entry is of one of two kinds; but for a helper, or an undefined index, that
   /// gives null.
   const Descriptor* find(unsigned fiber, Descriptor::Kind kind, Descriptor::Kind other) const;

   /// As find, for one kind.
   const device::Descriptor* get(unsigned fiber, Descriptor::Kind kind) const
   {
      const Descriptor* descriptor = find(fiber, kind, kind);
      return descriptor ? descriptor->resource : nullptr;
   }

private:
   const Wave* wave_ = nullptr;
   const DescriptorTable* table_ = nullptr;
   uint32_t entry_ = 0;
   std::optional<Cell> index_;
   Mask defined_ = ~Mask{0};
};

const DescriptorTable& bindless_table(const Wave& wave, unsigned number);

/// The value of a1.x. Fails if it is undefined.
uint32_t read_a1(const Wave& wave);

} // namespace halfpipe::sim
