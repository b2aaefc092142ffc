// A storage buffer's descriptor moves nothing smaller than an *element*, which is a half, or on the
// oldest GPUs a word. This pass builds the accesses to its bytes from those to its elements.
//
// A load reads the element around each byte. Bytes near each other then share an offset, so that
// opt_vectorize_io can make one load of them all.
//
// A store of a whole element is a plain store. Any other must leave the rest of the element alone,
// since another invocation may be writing it. So one atomic clears the bytes and another sets them:
//
//    store_ssbo d, o, x      ->      shift = 8 * (o & 3)
//                                    ssbo_atomic and d, o & ~3, ~(0xff << shift)
//                                    ssbo_atomic or  d, o & ~3, x << shift
//
// Only an invocation that races for the very same byte can see it between the two.
//
// A GPU with byte instructions keeps them for the stores that would need atomics, and for the loads
// whose place in the element is not known. They move only one byte each, and miss the texture
// cache.

#include "adreno/nir/lower.h"
#include "compiler/nir/memory_access.h"
#include "compiler/nir/repack.h"
#include "compiler/nir/rewrite.h"
#include "util/bits.h"

#include <algorithm>
#include <bit>

namespace halfpipe::nir {
namespace {

constexpr uint32_t word_bytes = 4;

bool accesses_buffer_bytes(const Shader& shader, const Instr& instr)
{
   return (instr.op == Op::load_ssbo || instr.op == Op::store_ssbo) &&
          MemoryRange::of(shader, instr).bit_size == 8;
}

class ByteAccess {
public:
   ByteAccess(Builder& b, const Instr& instr, const isa::GpuInfo& gpu)
      : b(b), descriptor_(instr.source(0)), offset_(instr.source(1)), align_(instr.align()),
        access_(instr.access()), element_bytes_(buffer_element_bytes(b.shader)),
        has_byte_instrs_(gpu.has_8bit_storage)
   {
      b.flags = {};
   }

   Value load(uint32_t base)
   {
      if (has_byte_instrs_ && align_ < element_bytes_)
         return b.load_ssbo({8, 1}, descriptor_, offset_, {base, align_, access_})[0];
      const Container element = container_of(base, element_bytes_);
      const Value loaded = b.load_ssbo({8 * element_bytes_, 1}, descriptor_, element.offset,
                                       {element.base, element.align, access_})[0];
      return b.u2u8(b.ushr(loaded, element.shift));
   }

   void store(uint32_t base, std::span<const Value> bytes)
   {
      while (!bytes.empty()) {
         const uint32_t count = store_some(base, bytes);
         base += count;
         bytes = bytes.subspan(count);
      }
   }

private:
   /// The aligned half or word that holds a byte.
   struct Container {
      Value offset;
      uint32_t base = 0;
      uint32_t align = 0;
      Value shift; ///< The byte's lowest bit. It has the size of the container.
   };

   /// As much as possible of the base stays apart from the offset, for neighbours to share that.
   Container container_of(uint32_t base, uint32_t size)
   {
      const unsigned bits = 8 * size;
      if (align_ >= size)
         return {offset_, base & -size, align_, b.imm(8 * (base % size), bits)};
      const uint32_t moved = base % size & -align_;
      const Value sum = b.iadd(offset_, b.imm(moved));
      const Value byte = b.iand(b.u2u(sum, bits), b.imm(size - 1, bits));
      const Value shift = b.ishl(byte, b.imm(3, bits));
      return {b.iand(sum, b.imm(-size)), base & -size, size,
              b.iadd(shift, b.imm(8 * (base % align_), bits))};
   }

   /// Stores the first bytes, as many as one access can, and returns how many.
   uint32_t store_some(uint32_t base, std::span<const Value> bytes)
   {
      const bool fills_element =
         (align_ | base) % element_bytes_ == 0 && bytes.size() >= element_bytes_;
      if (fills_element || has_byte_instrs_) {
         const uint32_t count = fills_element ? element_bytes_ : 1;
         b.store_ssbo(descriptor_, offset_, repack(b, bytes.first(count), 8 * count),
                      {base, align_, access_});
         return count;
      }
      const uint32_t aligned = std::min(align_, element_bytes_);
      const uint32_t count = std::min<size_t>(bytes.size(), aligned - base % aligned);
      store_by_atomics(base, bytes.first(count));
      return count;
   }

   /// The bytes lie in one word.
   void store_by_atomics(uint32_t base, std::span<const Value> bytes)
   {
      Value bits = b.imm(0);
      for (unsigned i = 0; i < bytes.size(); ++i)
         bits = b.ior(bits, b.ishl(b.u2u32(bytes[i]), b.imm(8 * i)));
      const Container word = container_of(base, word_bytes);
      const auto update = [&](AtomicOp op, Value data) {
         b.ssbo_atomic(32, descriptor_, word.offset, data, b.imm(0), {word.base, op});
      };
      update(AtomicOp::And, b.inot(b.ishl(b.imm(bit_mask(8 * bytes.size())), word.shift)));
      if (b.shader.as_constant(bits) != 0)
         update(AtomicOp::Or, b.ishl(bits, word.shift));
   }

   Builder& b;
   Value descriptor_;
   Value offset_;
   uint32_t align_;
   Access access_;
   uint32_t element_bytes_;
   bool has_byte_instrs_;
};

} // namespace

bool has_byte_access(const Shader& shader)
{
   return any_instr(shader,
                    [&](const Instr& instr) { return accesses_buffer_bytes(shader, instr); });
}

bool lower_byte_access(Shader& shader, const isa::GpuInfo& gpu)
{
   return rewrite(shader, [&](Builder& b, Value, Instr& instr) -> Rewritten {
      if (!accesses_buffer_bytes(shader, instr))
         return {};
      ByteAccess access(b, instr, gpu);
      if (instr.op == Op::store_ssbo) {
         access.store(instr.base(), instr.variadic_sources());
         return Rewritten::removed();
      }
      Values bytes;
      for (unsigned i = 0; i < instr.num_components; ++i)
         bytes.push_back(access.load(instr.base() + i));
      return bytes;
   });
}

} // namespace halfpipe::nir
