// Loads, stores and atomics at an Address, in pieces that the hardware can move.

#pragma once

#include "adreno/nir/address.h"

namespace halfpipe::nir {

/// From the first byte of a scalar or a vector in memory to its last.
uint32_t bytes_spanned(const Type& type);

class MemoryAccess {
public:
   /// `descriptor` is that of a buffer, and otherwise none.
   MemoryAccess(Builder& b, const Address& address, Value descriptor);

   /// Of a scalar or a vector.
   Values load(const Type& type);
   void store(const Type& type, std::span<const Value> values);
   Value atomic(AtomicOp op, Value data, Value compare);

private:
   /// Pieces of one size that lie side by side.
   struct Run {
      uint32_t offset = 0;
      Shape shape;
   };

   unsigned piece_size(const Type& type) const;
   SmallVector<Run, 4> runs_of(const Type& type, unsigned piece_size) const;
   Address settled(uint32_t offset);
   Value offset_of(const Address& address);

   Values load_run(const Run& run);
   Values load_constants(const Address& address, unsigned count);
   Value load_part_of_word(Address address, unsigned bit_size);
   void store_run(const Run& run, std::span<const Value> pieces);

   // atomics.cpp
   Value word_atomic(AtomicOp op, Value data, Value compare);
   Value pair_atomic(AtomicOp op, Value data, Value compare);
   Value compare_exchange_loop(Op arithmetic, Value data);

   Values load_registers(const Type& type);
   void store_registers(std::span<const Value> values);
   bool misses_array(const Address& address) const;

   Builder& b;
   Address address_;
   Value descriptor_;
   Flags result_flags_;
};

} // namespace halfpipe::nir
