// Loads, stores and atomics on untyped memory (docs/adreno/semantics.md section 8). Undefined
// halves are carried through memory, and fibers take their turns lowest first.

#include "execution/simulator/addressing.h"

namespace halfpipe::sim {
namespace {

using device::Memory;

/// Nothing is known of the upper byte after a byte load, so it is not left at a convenient 0.
constexpr uint32_t upper_byte_noise = 0xa500;

void load_element(Values& result, unsigned fiber, const Memory& memory, unsigned offset,
                  unsigned size)
{
   if (!memory.contains(offset, size))
      return result.set(fiber, 0);
   result.set(fiber, memory.load(offset, size) | (size == 1 ? upper_byte_noise : 0));
   if (!memory.is_undefined(offset, size)) [[likely]]
      return;
   if (memory.is_undefined(offset, std::min(size, 2u)))
      result.undefined.low |= invocation_bit(fiber);
   if (size == 4 && memory.is_undefined(offset + 2, 2))
      result.undefined.high |= invocation_bit(fiber);
}

/// Gives every fiber the value of the only one that was set.
void spread(Values& values, unsigned fiber)
{
   values.lanes.fill(uint32_t{values.lanes[fiber]});
   values.undefined = {values.undefined.low ? ~Mask{0} : 0, values.undefined.high ? ~Mask{0} : 0};
}

void store_element(const RegisterFile& registers, Cell cell, unsigned fiber, const Memory& memory,
                   unsigned offset, unsigned size)
{
   const uint32_t bits = registers.read(cell, fiber);
   const Undefined undefined = registers.undefined(cell);
   const bool low = has_invocation(undefined.low, fiber);
   const bool high = has_invocation(undefined.high, fiber);
   if (size == 1 && bits > 0xff && !low)
      illegal("stores a byte from {}, whose upper bits are not clear (erratum 4)", cell.name());
   if (!memory.contains(offset, size))
      return;
   memory.store(offset, size, bits, low);
   if (size == 4 && high != low)
      memory.store(offset + 2, 2, bits >> 16, high);
}

void log_store(Wave& wave, Opcode op, const Memory& memory)
{
   if (wave.executable.logs_stores && !is_one_of(op, Opcode::stl, Opcode::stp) &&
       !is_local_atomic(op))
      wave.resources.stores.add(memory.bytes, memory.size);
}

uint32_t combine(const Instruction& in, uint32_t old, uint32_t operand, uint32_t compared)
{
   const bool less = in.type == isa::Type::S32 ? int32_t(operand) < int32_t(old) : operand < old;
   switch (atomic_of(in.opcode)) {
   case Atomic::Add: return old + operand;
   case Atomic::CompareExchange: return old == compared ? operand : old;
   case Atomic::Min: return less ? operand : old;
   case Atomic::Max: return less ? old : operand;
   case Atomic::And: return old & operand;
   case Atomic::Or: return old | operand;
   case Atomic::Xor: return old ^ operand;
   default: return operand;
   }
}

} // namespace

void execute_load(Wave& wave, const Step& step)
{
   const Instruction& in = step.in;
   const Addressing addressing(wave, in);
   const unsigned size = addressing.element_bytes();
   std::array<Values, 4> results;
   const std::optional<unsigned> one = addressing.representative(wave.active());
   for_each_invocation(one ? invocation_bit(*one) : wave.active(), [&](unsigned fiber) {
      const std::optional<Memory> memory = has_invocation(addressing.fibers(), fiber)
                                              ? addressing.bytes(fiber, in.count)
                                              : std::nullopt;
      for (unsigned i = 0; i < in.count; ++i) {
         if (memory)
            load_element(results[i], fiber, *memory, i * size, size);
         else
            results[i].set(fiber, 0, true);
      }
   });
   for (unsigned i = 0; i < in.count; ++i) {
      if (one)
         spread(results[i], *one);
      wave.registers.write(cell_of(in.dst) + i, results[i]);
   }
}

void execute_store(Wave& wave, const Step& step)
{
   const Instruction& in = step.in;
   const Addressing addressing(wave, in);
   const unsigned size = addressing.element_bytes();
   // A helper's stores have no effect, but it still needs its own spills and arrays.
   const Mask fibers = addressing.fibers() & (in.opcode == Opcode::stp ? ~Mask{0} : ~wave.helpers);
   // Of stores to one place only the last shows, but each byte's register must be checked.
   const std::optional<unsigned> one = size > 1 ? addressing.representative(fibers) : std::nullopt;
   for_each_invocation(one ? invocation_bit(*one) : fibers, [&](unsigned fiber) {
      const std::optional<Memory> memory = addressing.bytes(fiber, in.count);
      if (!memory)
         return;
      for (unsigned i = 0; i < in.count; ++i)
         store_element(wave.registers, cell_of(in.src[1]) + i, fiber, *memory, i * size, size);
      log_store(wave, in.opcode, *memory);
   });
}

void execute_atomic(Wave& wave, const Step& step)
{
   const Instruction& in = step.in;
   const RegisterFile& registers = wave.registers;
   const Addressing addressing(wave, in);
   const Atomic kind = atomic_of(in.opcode);
   const bool compares = kind == Atomic::CompareExchange;
   const Cell operand = cell_of(in.src[1]) + (is_buffer_atomic(in.opcode) ? 1 : 0);
   const Mask undefined_operand = registers.undefined_run(operand, compares ? 2 : 1);

   Values result;
   for_each_invocation(wave.active(), [&](unsigned fiber) {
      if (has_invocation(wave.helpers, fiber))
         return result.set(fiber, 0, true);
      const Memory memory = addressing.bytes(fiber, 1).value_or(Memory{});
      if (memory.size < 4)
         return result.set(fiber, 0);

      const uint32_t old = memory.load(0, 4);
      const bool old_undefined = memory.is_undefined(0, 4);
      const uint32_t compared = compares ? registers.read(operand + 1, fiber) : 0;
      memory.store(0, 4, combine(in, old, registers.read(operand, fiber), compared),
                   has_invocation(undefined_operand, fiber) ||
                      (old_undefined && kind != Atomic::Exchange));
      log_store(wave, in.opcode, memory);
      result.set(fiber, old, old_undefined);
   });
   wave.registers.write(cell_of(in.dst), result);
}

} // namespace halfpipe::sim
