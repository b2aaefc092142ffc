// Memory as both engines see it: bytes that the caller owns. They may have a *shadow*, a second
// array of the same size in which a set bit says that the same bit of the memory is undefined.

#pragma once

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <cstring>
#include <vector>

namespace halfpipe::device {

/// A view of bytes. The accessors do not check their range; `contains` does.
struct Memory {
   uint8_t* bytes = nullptr;
   uint64_t size = 0;
   /// Without a shadow, all bits are defined.
   uint8_t* shadow = nullptr;

   bool contains(uint64_t offset, uint64_t count) const
   {
      return offset <= size && count <= size - offset;
   }

   /// At most `count` bytes from `offset`; empty if that is past the end.
   Memory slice(uint64_t offset, uint64_t count = ~uint64_t{0}) const
   {
      if (offset >= size)
         return {};
      return {bytes + offset, std::min(count, size - offset), shadow ? shadow + offset : nullptr};
   }

   /// A little-endian value of up to 8 bytes, zero-extended.
   uint64_t load(uint64_t offset, unsigned count) const { return read(bytes + offset, count); }

   /// Which bits of up to 8 bytes are undefined.
   uint64_t undefined_bits(uint64_t offset, unsigned count) const
   {
      return shadow ? read(shadow + offset, count) : 0;
   }

   bool is_undefined(uint64_t offset, unsigned count) const
   {
      return undefined_bits(offset, count) != 0;
   }

   void store(uint64_t offset, unsigned count, uint64_t value, bool undefined = false) const
   {
      store_partial(offset, count, value, undefined ? ~uint64_t{0} : 0);
   }

   void store_partial(uint64_t offset, unsigned count, uint64_t value, uint64_t undefined) const
   {
      write(bytes + offset, count, value);
      if (shadow)
         write(shadow + offset, count, undefined);
   }

private:
   // A copy of a constant size is one instruction, so the common sizes are spelled out.
   static uint64_t read(const uint8_t* from, unsigned count)
   {
      assert(count <= sizeof(uint64_t));
      uint64_t value = 0;
      switch (count) {
      case 1: return *from;
      case 2: std::memcpy(&value, from, 2); return value;
      case 4: std::memcpy(&value, from, 4); return value;
      default: std::memcpy(&value, from, count); return value;
      }
   }

   static void write(uint8_t* to, unsigned count, uint64_t value)
   {
      assert(count <= sizeof(value));
      switch (count) {
      case 1: *to = value; break;
      case 2: std::memcpy(to, &value, 2); break;
      case 4: std::memcpy(to, &value, 4); break;
      default: std::memcpy(to, &value, count); break;
      }
   }
};

/// Copies as many bytes as both hold, with their definedness. The two may overlap.
void copy(Memory to, Memory from);

/// Owns zeroed bytes and their shadow. Moving it keeps its views valid.
class Allocation {
public:
   enum class Contents : uint8_t { Zero, Undefined };

   explicit Allocation(uint64_t size = 0, Contents contents = Contents::Zero)
      : bytes_(size), shadow_(size, contents == Contents::Undefined ? 0xff : 0)
   {
   }

   Memory memory() { return {bytes_.data(), bytes_.size(), shadow_.data()}; }

private:
   std::vector<uint8_t> bytes_;
   std::vector<uint8_t> shadow_;
};

/// Gives buffers their 64-bit device addresses, which depend only on the order of the calls.
class AddressSpace {
public:
   /// Every address is below this one, so an engine may use the rest for memory of its own.
   static constexpr uint64_t limit = uint64_t{1} << 48;

   /// The address of the first byte: never 0, aligned to 4096, and not next to another buffer.
   uint64_t map(Memory memory);
   /// `address` is one that `map` returned.
   void unmap(uint64_t address);
   /// The bytes from `address` to the end of its buffer; empty if it lies in none.
   Memory find(uint64_t address) const;

private:
   struct Mapping {
      uint64_t address;
      Memory memory;
   };

   std::vector<Mapping> mappings_; ///< By rising address.
   uint64_t next_ = 0;
};

} // namespace halfpipe::device
