#include "adreno/nir/address.h"

#include "compiler/nir/rules/ranges.h"
#include "util/bits.h"
#include "util/error.h"

namespace halfpipe::nir {
namespace {

// A pointer has the offset in its low word. Its high word has the descriptor's entry, and above
// that one more than the table, which keeps it apart from a null pointer.
constexpr uint32_t entry_bits = 24;

/// Below this, an index in bounds and a stride both fit the signed 24-bit multiplier.
constexpr uint32_t max_imul24_bytes = 1 << 23;

/// With robust access, an index that is out of range leads at least this far into its buffer.
constexpr uint32_t far_bytes = 1 << 27;

struct SplitIndex {
   Value variable; ///< May be none.
   int64_t constant = 0;
};

/// Finds the constant in `a[i + 1]`, so that neighbouring accesses share their offset.
SplitIndex split_index(const Shader& shader, Value index, bool sum_may_wrap)
{
   const Instr& instr = shader[index];
   if (instr.is_constant())
      return {{}, sign_extend(instr.bits(), instr.bit_size)};
   const bool splits =
      instr.op == Op::iadd && shader[instr.source(1)].is_constant() &&
      (sum_may_wrap || instr.bit_size == 64 || instr.flags.has(Flag::NoSignedWrap));
   if (!splits)
      return {index};
   return {instr.source(0), sign_extend(shader[instr.source(1)].bits(), instr.bit_size)};
}

Value scale(Builder& b, Value index, uint32_t stride, bool fits_24_bits)
{
   if (std::has_single_bit(stride))
      return b.ishl(index, b.imm_like(index, std::countr_zero(stride)));
   const Value factor = b.imm_like(index, stride);
   return fits_24_bits ? b.imul24(index, factor) : b.imul(index, factor);
}

/// A power of two that divides `index * stride`. The index is searched only if the stride leaves
/// open where in its word the access lies, as in `bytes[4 * i]`.
uint32_t alignment_of(const Shader& shader, Value index, uint32_t stride)
{
   const uint64_t bits = stride % 4 ? integer_range(shader, index).bits : 1;
   return 1U << std::countr_zero(stride * (bits & -bits) | Address::max_align);
}

void add_global_index(Builder& b, Address& address, Value index, uint32_t stride)
{
   const SplitIndex parts = split_index(b.shader, index, false);
   if (parts.variable) {
      address.handle = b.iadd(address.handle, scale(b, b.i2i(parts.variable, 64), stride, false));
      address.align = 1U << std::countr_zero(address.align | stride);
   }
   const uint64_t base = address.base + static_cast<uint64_t>(parts.constant) * stride;
   address.base = base;
   if (base > INT32_MAX) {
      address.handle = b.iadd(address.handle, b.imm(base, 64));
      address.align = address.total_align();
      address.base = 0;
   }
}

/// How many descriptors a type takes: one, or one for each element.
uint32_t count_descriptors(const Types& types, TypeId id)
{
   const Type& type = types[id];
   return type.kind == Type::Kind::Array ? type.length * count_descriptors(types, type.element) : 1;
}

bool is_buffer(Space space)
{
   return space == Space::Ubo || space == Space::Ssbo;
}

/// The largest index whose offset does not wrap.
uint32_t max_index(uint32_t stride)
{
   return INT32_MAX / std::max(stride, 1U);
}

/// The index to use with robust access. A buffer's descriptor bounds its accesses, as long as the
/// offset does not wrap round into it. A device address has no bounds. In any other space, an index
/// past its array would reach the neighbouring variables or registers.
Value robust_index(Builder& b, Value index, Space space, const Type& array)
{
   if (space == Space::Global || (!array.length && !is_buffer(space)))
      return index;
   uint32_t last = array.length - 1;
   if (is_buffer(space)) {
      const uint32_t stride = std::max(array.stride, 1U);
      last = array.length ? std::max(array.length, far_bytes / stride) : max_index(stride);
   }
   // Without the clamp, neighbouring accesses can share their offset.
   if (b.size_of(index) == 32 && integer_range(b.shader, index).unsigned_max() <= last)
      return index;
   return b.umin(index, b.imm_like(index, last));
}

Space space_of(Mode mode)
{
   switch (mode) {
   case Mode::Function:
   case Mode::Private: return Space::Scratch;
   case Mode::Ubo: return Space::Ubo;
   case Mode::Ssbo: return Space::Ssbo;
   case Mode::PushConstant: return Space::PushConstant;
   case Mode::Shared: return Space::Shared;
   case Mode::Global: return Space::Global;
   case Mode::Constant: return Space::ConstantData;
   default: unsupported("a variable pointer to an image, an input or an output");
   }
}

} // namespace

void AddressBuilder::add(Builder& b, Value value, const Instr& deref)
{
   b.flags = {};
   index_.at_or_grow(value) = addresses_.size();
   addresses_.push_back(address_of(b, deref));
}

Address AddressBuilder::address_of(Builder& b, const Instr& deref) const
{
   switch (deref.op) {
   case Op::deref_var: return placement_.variables[deref.variable()];
   case Op::deref_struct: return member(b, deref);
   case Op::deref_array: return element(b, deref);
   case Op::deref_cast: return cast(b, deref);
   default: return neighbour(b, deref);
   }
}

/// Pointer arithmetic.
Address AddressBuilder::neighbour(Builder& b, const Instr& deref) const
{
   Address address = (*this)[deref.source(0)];
   address.range_end = 0;
   address.is_computed = true;
   Value index = deref.source(1);
   if (robust_ && is_buffer(address.space)) {
      const uint64_t last = max_index(deref.stride());
      index = b.imin(index, b.imm_like(index, last));
      index = b.imax(index, b.imm_like(index, -last));
   }
   add_index(b, address, index, deref.stride());
   return address;
}

Address AddressBuilder::member(Builder& b, const Instr& deref) const
{
   Address address = (*this)[deref.source(0)];
   const Type& outer = b.shader.types[b[deref.source(0)].type()];
   if (address.space == Space::Image)
      unsupported("an image or a sampler inside a struct");
   address.descriptor_stride = 0;
   return address.plus(address.space == Space::Registers ? outer.scalars_before(deref.member())
                                                         : outer.members[deref.member()].offset);
}

Address AddressBuilder::element(Builder& b, const Instr& deref) const
{
   Address address = (*this)[deref.source(0)];
   const Types& types = b.shader.types;
   const Type& outer = types[b[deref.source(0)].type()];
   if (address.descriptor_stride) {
      const uint32_t stride = address.descriptor_stride * count_descriptors(types, outer.element);
      address.handle = b.iadd(scale(b, b.i2i(deref.source(1), 32), stride, true), address.handle);
      return address;
   }

   const Value index =
      robust_ ? robust_index(b, deref.source(1), address.space, outer) : deref.source(1);
   const bool in_registers = address.space == Space::Registers;
   if (!address.offset && outer.length && !b[index].is_constant()) {
      address.range_begin = address.base;
      address.range_end = address.base + (in_registers ? outer.num_scalars : outer.size);
   }
   add_index(b, address, index, in_registers ? types[outer.element].num_scalars : outer.stride);
   return address;
}

void AddressBuilder::add_index(Builder& b, Address& address, Value index, uint32_t stride) const
{
   if (address.space == Space::Global)
      return add_global_index(b, address, index, stride);

   // An index that is in range is small. Its variable part is small only if its constant part is
   // too: in `a[x - 0x80000000u]`, x times the stride would wrap.
   const Value whole = b.i2i(index, 32);
   SplitIndex parts = split_index(b.shader, whole, true);
   if (parts.variable && std::abs(parts.constant) * stride >= max_imul24_bytes)
      parts = {whole};
   address.base += static_cast<uint32_t>(parts.constant) * stride;
   if (!parts.variable)
      return;

   // With robust access, an index into a buffer may be out of range.
   const bool is_in_range = !robust_ || !is_buffer(address.space);
   if (!is_in_range)
      address.range_end = 0;
   b.flags = Flag::NoSignedWrap;
   const bool is_small = address.range_end && address.range_end < max_imul24_bytes;
   const Value scaled = scale(b, parts.variable, stride, is_small);
   b.flags = is_in_range ? b.flags : Flags{};
   address.offset = address.offset ? b.iadd(address.offset, scaled) : scaled;
   address.align =
      1U << std::countr_zero(address.align | alignment_of(b.shader, parts.variable, stride));
}

Address AddressBuilder::cast(Builder& b, const Instr& deref) const
{
   const Instr& source = b[deref.source(0)];
   Address address = source.is(Trait::Deref) ? (*this)[deref.source(0)]
                                             : from_pointer(b, deref.source(0), deref.mode());
   // A kernel's constant pointer may lead into a host buffer or into a table.
   if ((deref.mode() == Mode::Global) != (address.space == Space::Global))
      address = from_pointer(b, to_pointer(b, address), deref.mode());

   const uint32_t promised = std::min(
      deref.align() ? deref.align() : b.shader.types[deref.type()].alignment, Address::max_align);
   if (promised > address.total_align() && (address.offset || address.space == Space::Global)) {
      if (address.base % promised)
         fold_base(b, address);
      address.align = promised;
   }
   return address;
}

Address AddressBuilder::from_pointer(Builder& b, Value pointer, Mode mode) const
{
   Address address{.space = space_of(mode), .is_computed = true, .align = 1};
   if (address.space == Space::Global) {
      address.handle = pointer;
      return address;
   }
   address.offset = b.unpack_64_2x32_x(pointer);
   address.handle = b.unpack_64_2x32_y(pointer);
   address.table = Address::unknown_table;
   return address;
}

void fold_base(Builder& b, Address& address)
{
   address.align = address.total_align();
   const uint32_t base = std::exchange(address.base, 0);
   if (address.space == Space::Global)
      address.handle = b.iadd(address.handle, b.imm(base, 64));
   else
      address.offset = address.offset ? b.iadd(address.offset, b.imm(base)) : b.imm(base);
}

void confine(Builder& b, Address& address, uint32_t last)
{
   fold_base(b, address);
   address.offset = b.umin(address.offset, b.imm(last & -address.align));
}

Value to_pointer(Builder& b, Address address)
{
   b.flags = {};
   fold_base(b, address);
   if (address.space == Space::Global)
      return address.handle;
   Value high = address.handle ? address.handle : b.imm(0);
   if (address.table != Address::unknown_table)
      high = b.ior(high, b.imm((address.table + 1) << entry_bits));
   return b.pack_64_2x32(address.offset, high);
}

Value table_of_handle(Builder& b, Value handle)
{
   return b.iadd(b.ushr(handle, b.imm(entry_bits)), b.imm(-1));
}

Value entry_of_handle(Builder& b, Value handle)
{
   return b.iand(handle, b.imm(bit_mask(entry_bits)));
}

} // namespace halfpipe::nir
