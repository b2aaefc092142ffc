// The atomics of a MemoryAccess. In 64 bits the hardware can only exchange and compare-exchange, so
// any other operation is a loop:
//
//    expected = load
//    loop {
//       found = compare_exchange(expected, op(expected, data))
//       if (found == expected) break
//       expected = found
//    }
//
// The load is only a first guess, so it does no harm if its two words are of different ages.

#include "adreno/nir/split_access.h"
#include "compiler/nir/repack.h"
#include "util/error.h"

#include <stdexcept>

namespace halfpipe::nir {
namespace {

Op arithmetic_of(AtomicOp op)
{
   switch (op) {
   case AtomicOp::Add: return Op::iadd;
   case AtomicOp::IMin: return Op::imin;
   case AtomicOp::UMin: return Op::umin;
   case AtomicOp::IMax: return Op::imax;
   case AtomicOp::UMax: return Op::umax;
   case AtomicOp::And: return Op::iand;
   case AtomicOp::Or: return Op::ior;
   case AtomicOp::Xor: return Op::ixor;
   case AtomicOp::Exchange:
   case AtomicOp::CompareExchange: break;
   }
   throw std::logic_error("an exchange computes nothing");
}

} // namespace

Value MemoryAccess::atomic(AtomicOp op, Value data, Value compare)
{
   if (b.size_of(data) == 32)
      return word_atomic(op, data, compare);
   if (b.size_of(data) != 64)
      unsupported("{}-bit atomics", b.size_of(data));
   if (address_.space != Space::Ssbo && address_.space != Space::Global)
      unsupported("64-bit atomics outside a buffer");
   if (op == AtomicOp::Exchange || op == AtomicOp::CompareExchange)
      return pair_atomic(op, data, compare);
   if (b.shader.info.stage != Stage::Fragment)
      return compare_exchange_loop(arithmetic_of(op), data);

   // A helper's atomics give no result, so it might never leave the loop.
   const ConstructId branch = b.push_if(b.inot(b.is_helper_invocation()));
   const Value old = compare_exchange_loop(arithmetic_of(op), data);
   b.push_else(branch);
   b.pop(branch);
   return b.phi(old, b.undef(64));
}

Value MemoryAccess::word_atomic(AtomicOp op, Value data, Value compare)
{
   const Address at = settled(0);
   switch (at.space) {
   case Space::Ssbo:
      return b.ssbo_atomic(32, descriptor_, offset_of(at), data, compare, {at.base, op});
   case Space::Shared: return b.shared_atomic(32, offset_of(at), data, compare, {at.base, op});
   case Space::Global: {
      const Value low = b.unpack_64_2x32_x(at.handle);
      return b.global_atomic(32, low, b.unpack_64_2x32_y(at.handle), data, compare, {at.base, op});
   }
   default: unsupported("an atomic operation on private or read-only memory");
   }
}

Value MemoryAccess::pair_atomic(AtomicOp op, Value data, Value compare)
{
   const Address at = settled(0);
   const auto words = repack(b, std::array{data, compare}, 32);
   Values old;
   if (at.space == Space::Ssbo) {
      old = b.ssbo_atomic_pair(descriptor_, offset_of(at), words[0], words[1], words[2], words[3],
                               {at.base, op});
   } else {
      const auto address = repack(b, {&at.handle, 1}, 32);
      old = b.global_atomic_pair(address[0], address[1], words[0], words[1], words[2], words[3],
                                 {at.base, op});
   }
   return b.pack_64_2x32(old[0], old[1]);
}

Value MemoryAccess::compare_exchange_loop(Op arithmetic, Value data)
{
   const Value guess = repack(b, load_run({0, {32, 2}}), 64)[0];
   const ConstructId loop = b.push_loop();
   b.shader[loop].unroll = Construct::Unroll::Never;
   const Value expected = b.loop_phi(guess);
   const Value found =
      pair_atomic(AtomicOp::CompareExchange, b.alu(arithmetic, expected, data), expected);
   b.break_if(b.ieq(found, expected), loop);
   b.set_next(expected, found);
   b.pop(loop);
   return found;
}

} // namespace halfpipe::nir
