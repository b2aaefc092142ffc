// What a deref becomes: a place in one of the hardware's address spaces.

#pragma once

#include "compiler/nir/builder.h"

#include <bit>

namespace halfpipe::nir {

enum class Space : uint8_t {
   Ubo,
   Ssbo,
   PushConstant,
   ConstantData,
   Shared,
   Scratch,
   Registers, ///< One of Shader::arrays. Offsets count scalars here, and bytes elsewhere.
   Global,
   Image,
};

struct Address {
   static constexpr uint32_t max_align = 256;
   /// `handle` is the high word of a pointer. A buffer's table is among Placement::escaping_tables.
   static constexpr uint32_t unknown_table = ~0U;

   Space space = Space::Scratch;
   Access access;

   /// The entry of a descriptor, or the 64-bit address that `base` is added to.
   Value handle;
   uint32_t table = 0;
   /// The entries that one descriptor takes, while array indices still choose descriptors; else 0.
   uint32_t descriptor_stride = 0;
   bool has_sampler_after = false; ///< A combined image and sampler.
   ArrayId array;
   bool is_computed =
      false; ///< By pointer arithmetic or from a pointer value, so no array bounds it.

   Value offset; ///< None if all of it is in `base`.
   uint32_t base = 0;
   uint32_t align = max_align; ///< Divides `offset`, or the 64-bit address.
   uint32_t range_begin = 0;   ///< Bounds a valid address once there is an `offset`.
   uint32_t range_end = 0;     ///< 0 if unknown.

   Address plus(uint32_t bytes) const
   {
      Address moved = *this;
      moved.base += bytes;
      return moved;
   }

   /// A power of two that divides the whole address.
   uint32_t total_align() const { return 1U << std::countr_zero(align | base); }
};

/// Where the variables lie.
struct Placement {
   IdVector<VariableId, Address> variables;
   /// A bit for each descriptor table that a variable pointer may lead into.
   uint32_t escaping_tables = 0;
};

/// Follows chains of derefs, building their arithmetic.
class AddressBuilder {
public:
   AddressBuilder(const Placement& placement, bool robust) : placement_(placement), robust_(robust)
   {
   }

   /// The deref's parent must have been added.
   void add(Builder& b, Value value, const Instr& deref);
   const Address& operator[](Value deref) const { return addresses_[index_[deref]]; }

private:
   Address address_of(Builder& b, const Instr& deref) const;
   Address member(Builder& b, const Instr& deref) const;
   Address element(Builder& b, const Instr& deref) const;
   Address neighbour(Builder& b, const Instr& deref) const;
   Address cast(Builder& b, const Instr& deref) const;
   Address from_pointer(Builder& b, Value pointer, Mode mode) const;
   void add_index(Builder& b, Address& address, Value index, uint32_t stride) const;

   const Placement& placement_;
   bool robust_;
   IdVector<Value, uint32_t> index_;
   std::vector<Address> addresses_;
};

/// Moves `base` into the offset or the 64-bit address.
void fold_base(Builder& b, Address& address);

/// Keeps the offset at or below `last`, and aligned.
void confine(Builder& b, Address& address, uint32_t last);

/// The address as a 64-bit value, which is never 0 outside Space::Global.
Value to_pointer(Builder& b, Address address);

/// The table and the entry in a `handle` whose table is unknown.
Value table_of_handle(Builder& b, Value handle);
Value entry_of_handle(Builder& b, Value handle);

} // namespace halfpipe::nir
