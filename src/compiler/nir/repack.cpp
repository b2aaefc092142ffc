#include "compiler/nir/repack.h"

namespace halfpipe::nir {
namespace {

Value join(Builder& b, Value low, Value high)
{
   switch (b.size_of(low)) {
   case 8: {
      const Value raised = b.ishl(b.u2u(high, 16), b.imm(8, 16));
      return b.ior(b.u2u(low, 16), raised);
   }
   case 16: return b.pack_32_2x16(low, high);
   default: return b.pack_64_2x32(low, high);
   }
}

std::array<Value, 2> split(Builder& b, Value whole)
{
   switch (b.size_of(whole)) {
   case 16: return {b.u2u(whole, 8), b.u2u(b.ushr(whole, b.imm(8, 16)), 8)};
   case 32: return {b.unpack_32_2x16_x(whole), b.unpack_32_2x16_y(whole)};
   default: return {b.unpack_64_2x32_x(whole), b.unpack_64_2x32_y(whole)};
   }
}

} // namespace

SmallVector<Value, 16> repack(Builder& b, std::span<const Value> scalars, unsigned bit_size)
{
   const unsigned size = b.size_of(scalars[0]);
   if (size == bit_size)
      return SmallVector<Value, 16>(scalars);
   const Flags flags = std::exchange(b.flags, {});
   SmallVector<Value, 16> next;
   for (size_t i = 0; size > bit_size && i < scalars.size(); ++i)
      next.append(split(b, scalars[i]));
   for (size_t i = 0; size < bit_size && i < scalars.size(); i += 2)
      next.push_back(join(b, scalars[i], scalars[i + 1]));
   b.flags = flags;
   return repack(b, next, bit_size);
}

} // namespace halfpipe::nir
