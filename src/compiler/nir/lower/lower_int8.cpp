// The hardware has no 8-bit arithmetic. Each byte becomes the low half of a 16-bit value, whose
// upper half is extended only for the operations that would notice it.

#include "compiler/nir/lower/lower.h"
#include "compiler/nir/lower/resize.h"

namespace halfpipe::nir {
namespace {

enum class Upper : uint8_t { Anything, Zero, Sign };

Value widen(Builder& b, Value byte, Upper upper)
{
   const Instr& instr = b[byte];
   if (instr.op == Op::undef)
      return b.undef(16);
   if (instr.op != Op::u2u8)
      return upper == Upper::Sign ? b.i2i16(byte) : b.u2u16(byte);

   const Value wide = b.u2u(instr.source(0), 16);
   const Value eight = b.imm(8, 16);
   if (upper == Upper::Sign)
      return b.ishr(b.ishl(wide, eight), eight);
   return upper == Upper::Zero ? b.iand(wide, b.imm(0xff, 16)) : wide;
}

/// Whether the low bits of the result depend only on the low bits of the sources.
bool ignores_upper_bits(Op op)
{
   switch (op) {
   case Op::ineg:
   case Op::iadd:
   case Op::isub:
   case Op::imul:
   case Op::inot:
   case Op::iand:
   case Op::ior:
   case Op::ixor:
   case Op::bcsel:
   case Op::ishl:
   case Op::bitfield_reverse:
   case Op::u2u8:
   case Op::i2i8: return true;
   default: return false;
   }
}

Value clamp(Builder& b, Value value, int low, int high)
{
   return b.imin(b.imax(value, b.imm(low, 16)), b.imm(high, 16));
}

/// The 16-bit operation on widened sources whose low byte, or whole result, is that of `op`.
Value compute(Builder& b, Op op, const std::array<Value, 4>& s)
{
   const Value eight = b.imm(8, 16);
   switch (op) {
   case Op::ishl:
   case Op::ishr:
   case Op::ushr: return b.alu(op, s[0], b.iand(s[1], b.imm(7, 16)));
   case Op::imul_high:
   case Op::umul_high: return b.ushr(b.imul(s[0], s[1]), eight);
   case Op::iadd_sat: return clamp(b, b.iadd(s[0], s[1]), INT8_MIN, INT8_MAX);
   case Op::isub_sat: return clamp(b, b.isub(s[0], s[1]), INT8_MIN, INT8_MAX);
   case Op::uadd_sat: return b.umin(b.iadd(s[0], s[1]), b.imm(UINT8_MAX, 16));
   case Op::bitfield_reverse: return b.ushr(b.bitfield_reverse(s[0]), eight);
   case Op::f2i8: return clamp(b, b.f2i16(s[0]), INT8_MIN, INT8_MAX);
   case Op::f2u8: return b.umin(b.f2u16(s[0]), b.imm(UINT8_MAX, 16));
   case Op::b2i8: return b.b2i16(s[0]);
   case Op::u2u8:
   case Op::i2i8: return b.u2u(s[0], 16);
   case Op::u2u16:
   case Op::i2i16: return s[0];
   default: return b.alu(op, s[0], s[1], s[2], s[3]);
   }
}

Rewritten lower(Builder& b, const Instr& instr)
{
   if (!instr.is_alu())
      return {};
   std::array<Value, 4> sources;
   for (unsigned i = 0; i < instr.num_sources; ++i) {
      const bool is_signed = instr.info().sources[i].base == BaseType::Int;
      const Upper upper = ignores_upper_bits(instr.op) ? Upper::Anything
                          : is_signed                  ? Upper::Sign
                                                       : Upper::Zero;
      const Value source = instr.source(i);
      sources[i] = b.size_of(source) == 8 ? widen(b, source, upper) : source;
   }
   const Value result = compute(b, instr.op, sources);
   return instr.bit_size == 8 ? b.u2u8(result) : result;
}

} // namespace

bool lower_int8(Shader& shader)
{
   return replace_size(
      shader, 8, 16, [](Builder& b, Value byte) { return Values{widen(b, byte, Upper::Anything)}; },
      [](Builder& b, const Values& parts) { return b.u2u8(parts[0]); }, lower);
}

} // namespace halfpipe::nir
