#include "adreno/nir/split_access.h"

#include "compiler/nir/repack.h"
#include "util/bits.h"
#include "util/error.h"

#include <algorithm>

namespace halfpipe::nir {
namespace {

constexpr unsigned max_components = 4;
constexpr uint32_t max_uniform_buffer_bytes = 1 << 16;

using Pieces = SmallVector<Value, 16>;

bool is_in_constant_file(Space space)
{
   return space == Space::Ubo || space == Space::PushConstant || space == Space::ConstantData;
}

unsigned size_in_memory(const Type& type)
{
   return type.base == BaseType::Bool ? 32 : type.bit_size;
}

} // namespace

uint32_t bytes_spanned(const Type& type)
{
   return (type.num_scalars - 1) * type.stride + size_in_memory(type) / 8;
}

MemoryAccess::MemoryAccess(Builder& b, const Address& address, Value descriptor)
   : b(b), address_(address), descriptor_(descriptor), result_flags_(std::exchange(b.flags, {}))
{
}

/// An access is aligned to its pieces, and none has more than 32 bits.
unsigned MemoryAccess::piece_size(const Type& type) const
{
   return std::min({size_in_memory(type), 32U, 8 * address_.total_align()});
}

SmallVector<MemoryAccess::Run, 4> MemoryAccess::runs_of(const Type& type, unsigned piece_size) const
{
   const uint32_t piece_bytes = piece_size / 8;
   SmallVector<Run, 4> runs;
   for (uint32_t scalar = 0; scalar < type.num_scalars; ++scalar) {
      for (uint32_t byte = 0; byte < size_in_memory(type) / 8; byte += piece_bytes) {
         const uint32_t offset = scalar * type.stride + byte;
         if (runs.empty() || runs.back().shape.components == max_components ||
             runs.back().offset + runs.back().shape.components * piece_bytes != offset)
            runs.push_back({offset, {piece_size, 0}});
         ++runs.back().shape.components;
      }
   }
   return runs;
}

/// The address of a piece, with a base that is not negative.
Address MemoryAccess::settled(uint32_t offset)
{
   Address address = address_.plus(offset);
   if (address.base > INT32_MAX)
      fold_base(b, address);
   return address;
}

Value MemoryAccess::offset_of(const Address& address)
{
   return address.offset ? address.offset : b.imm(0);
}

Values MemoryAccess::load(const Type& type)
{
   if (address_.space == Space::Registers)
      return load_registers(type);

   const unsigned size = piece_size(type);
   if (size != type.bit_size)
      result_flags_ = {};
   Pieces pieces;
   for (const Run& run : runs_of(type, size))
      pieces.append(load_run(run));

   Values values;
   for (const Value value : repack(b, pieces, size_in_memory(type)))
      values.push_back(type.base == BaseType::Bool ? b.ine(value, b.imm(0)) : value);
   return values;
}

Values MemoryAccess::load_run(const Run& run)
{
   if (is_in_constant_file(address_.space) && run.shape.bit_size < 32) {
      Values parts;
      for (unsigned i = 0; i < run.shape.components; ++i) {
         const uint32_t offset = run.offset + i * run.shape.bit_size / 8;
         parts.push_back(load_part_of_word(settled(offset), run.shape.bit_size));
      }
      return parts;
   }

   const Address at = settled(run.offset);
   const bool is_global = at.space == Space::Global;
   const Value low = is_global ? b.unpack_64_2x32_x(at.handle) : offset_of(at);
   const Value high = is_global ? b.unpack_64_2x32_y(at.handle) : Value{};
   const Flags flags = std::exchange(b.flags, result_flags_);
   Values values;
   switch (at.space) {
   case Space::Ssbo:
      values = b.load_ssbo(run.shape, descriptor_, low, {at.base, at.align, at.access});
      break;
   case Space::Global:
      values = b.load_global(run.shape, low, high, {at.base, at.align, at.access});
      break;
   case Space::Shared:
      values = b.load_shared(run.shape, low, {at.base, at.align, at.access});
      break;
   case Space::Scratch: values = b.load_scratch(run.shape, low, {at.base, at.align, {}}); break;
   default: values = load_constants(at, run.shape.components);
   }
   b.flags = flags;
   return values;
}

Values MemoryAccess::load_constants(const Address& at, unsigned count)
{
   const std::vector<uint8_t>& data = b.shader.constant_data;
   const Value offset = offset_of(at);
   const bool is_direct = b[offset].is_constant();
   const uint32_t begin = is_direct ? at.base + b[offset].bits() : at.range_begin;
   uint32_t end = is_direct ? begin + 4 * count : align_up(at.range_end, 4);
   const size_t limit = at.space == Space::ConstantData ? data.size() : max_uniform_buffer_bytes;
   if (is_direct && uint64_t{begin} + 4 * count > limit)
      return Values(count, b.imm(0));

   const Shape shape{32, count};
   if (at.space == Space::Ubo)
      return b.load_ubo(shape, descriptor_, offset, {at.base, at.align, begin & ~3U, end});
   if (at.space == Space::PushConstant)
      return b.load_push_constant(shape, offset, {at.base, at.align, begin & ~3U, end});
   if (!is_direct)
      return b.load_constant(shape, offset, {at.base, at.align, begin & ~3U, end});

   Values words;
   for (uint32_t byte = begin; byte < end; byte += 4) {
      uint32_t word = 0;
      std::memcpy(&word, &data[byte], 4);
      words.push_back(b.imm(word));
   }
   return words;
}

/// The constant file holds words.
Value MemoryAccess::load_part_of_word(Address address, unsigned bit_size)
{
   Value byte = b.imm(address.base % 4);
   if (address.align < 4) {
      fold_base(b, address);
      byte = b.iand(address.offset, b.imm(3));
      address.offset = b.iand(address.offset, b.imm(~3U));
      address.align = 4;
   }
   address.base &= ~3U;
   const Value word = load_constants(address, 1)[0];
   return b.u2u(b.ushr(word, b.ishl(byte, b.imm(3))), bit_size);
}

void MemoryAccess::store(const Type& type, std::span<const Value> values)
{
   if (address_.space == Space::Registers)
      return store_registers(values);

   const unsigned size = piece_size(type);
   Values scalars;
   for (const Value value : values)
      scalars.push_back(b.size_of(value) == 1 ? b.b2i32(value) : value);
   const Pieces pieces = repack(b, scalars, size);
   const Value* next = pieces.data();
   for (const Run& run : runs_of(type, size))
      store_run(run, {std::exchange(next, next + run.shape.components), run.shape.components});
}

void MemoryAccess::store_run(const Run& run, std::span<const Value> pieces)
{
   const Address at = settled(run.offset);
   switch (at.space) {
   case Space::Ssbo:
      b.store_ssbo(descriptor_, offset_of(at), pieces, {at.base, at.align, at.access});
      break;
   case Space::Global: {
      const Value low = b.unpack_64_2x32_x(at.handle);
      b.store_global(low, b.unpack_64_2x32_y(at.handle), pieces, {at.base, at.align, at.access});
      break;
   }
   case Space::Shared: b.store_shared(offset_of(at), pieces, {at.base, at.align, at.access}); break;
   case Space::Scratch: b.store_scratch(offset_of(at), pieces, {at.base, at.align, {}}); break;
   default: fail("a store to memory that is read-only");
   }
}

bool MemoryAccess::misses_array(const Address& address) const
{
   return !address.offset && address.base >= b.shader.arrays[address.array].length;
}

Values MemoryAccess::load_registers(const Type& type)
{
   const unsigned size = b.shader.arrays[address_.array].bit_size;
   Values values;
   for (uint32_t i = 0; i < type.num_scalars; ++i) {
      const Address at = address_.plus(i);
      b.flags = size == type.bit_size ? result_flags_ : Flags{};
      const Value value =
         misses_array(at) ? b.imm(0, size) : b.load_array(size, offset_of(at), {at.array, at.base});
      values.push_back(type.bit_size == 1 ? b.ine(value, b.imm(0)) : b.u2u(value, type.bit_size));
   }
   return values;
}

void MemoryAccess::store_registers(std::span<const Value> values)
{
   const unsigned size = b.shader.arrays[address_.array].bit_size;
   for (uint32_t i = 0; i < values.size(); ++i) {
      const Address at = address_.plus(i);
      const Value value = b.size_of(values[i]) == 1 ? b.b2i32(values[i]) : b.u2u(values[i], size);
      if (!misses_array(at))
         b.store_array(offset_of(at), value, {at.array, at.base});
   }
}

} // namespace halfpipe::nir
