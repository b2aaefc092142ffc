// For targets with no 64-bit integers. Each operation is rebuilt on the two words of its sources,
// and its result is packed again. The next operation takes the words directly, so the packing dies.

#include "compiler/nir/lower/lower.h"
#include "compiler/nir/lower/resize.h"
#include "compiler/nir/lower/word_pair.h"
#include "util/error.h"

namespace halfpipe::nir {
namespace {

WordPair words_of(Builder& b, Value value)
{
   const Instr& instr = b[value];
   if (instr.is_constant())
      return PairBuilder(b).imm(instr.bits());
   if (instr.op == Op::undef)
      return {b.undef(32), b.undef(32)};
   if (instr.op != Op::pack_64_2x32)
      unsupported("a 64-bit result of {}", instr.info().name);
   return {instr.source(0), instr.source(1)};
}

class Int64Lowering {
public:
   Int64Lowering(Builder& b, const Instr& instr) : b(b), pairs(b), instr_(instr)
   {
      for (unsigned i = 0; i < instr.num_sources; ++i) {
         if (b.size_of(instr.source(i)) == 64)
            sources_[i] = words_of(b, instr.source(i));
      }
   }

   Value run()
   {
      if (instr_.bit_size != 64)
         return narrow_result();
      const WordPair result = instr_.is(Trait::Conversion) ? widened() : wide_result();
      return b.pack_64_2x32(result.low, result.high);
   }

private:
   Value narrow_result()
   {
      const auto [x, y, z, w] = sources_;
      switch (instr_.op) {
      case Op::unpack_64_2x32_x: return x.low;
      case Op::unpack_64_2x32_y: return x.high;
      case Op::ieq: return pairs.equal(x, y);
      case Op::ine: return b.inot(pairs.equal(x, y));
      case Op::ilt:
      case Op::ult: return pairs.less(instr_.op, x, y);
      case Op::ige: return b.inot(pairs.less(Op::ilt, x, y));
      case Op::uge: return b.inot(pairs.less(Op::ult, x, y));
      default:
         if (instr_.info().result.base == BaseType::Float)
            return to_float(x);
         return b.u2u(x.low, instr_.bit_size);
      }
   }

   /// Converts the top 32 bits of the magnitude, with all lower ones folded into the last. That
   /// one lies below the rounding position, so the float rounds as the whole integer would.
   Value to_float(WordPair x)
   {
      const bool is_signed = instr_.info().sources[0].base == BaseType::Int;
      const Value negative = is_signed ? pairs.is_negative(x) : b.imm_bool(false);
      const WordPair magnitude = pairs.negate_if(negative, x);
      const Value fits = b.ieq(magnitude.high, b.imm(0));
      Value result;
      if (instr_.bit_size == 16) {
         result = b.alu(unsigned_conversion(), b.bcsel(fits, magnitude.low, b.imm(UINT32_MAX)));
      } else {
         const Value excess = b.iadd(b.ufind_msb(magnitude.high), b.imm(1));
         const Value top = pairs.shift(Op::ushr, magnitude, excess).low;
         const Value lost = b.ine(b.ishl(magnitude.low, b.ineg(excess)), b.imm(0));
         const Value word = b.bcsel(fits, magnitude.low, b.ior(top, b.b2i32(lost)));
         const Value scale = b.ishl(b.iadd(excess, b.imm(127)), b.imm(23));
         result = b.fmul(b.alu(unsigned_conversion(), word), scale);
      }
      return b.bcsel(negative, b.fneg(result), result);
   }

   Op unsigned_conversion() const
   {
      switch (instr_.op) {
      case Op::i2f16: return Op::u2f16;
      case Op::i2fmp: return Op::u2fmp;
      case Op::i2f32: return Op::u2f32;
      case Op::i2f16_rtne: return Op::u2f16_rtne;
      case Op::i2f32_rtne: return Op::u2f32_rtne;
      case Op::i2f16_rtz: return Op::u2f16_rtz;
      case Op::i2f32_rtz: return Op::u2f32_rtz;
      default: return instr_.op;
      }
   }

   WordPair widened()
   {
      const Value source = instr_.source(0);
      if (b.size_of(source) == 64)
         return sources_[0];
      switch (instr_.op) {
      case Op::i2i64: return pairs.sign_extend(b.i2i(source, 32));
      case Op::u2u64: return pairs.zero_extend(b.u2u(source, 32));
      case Op::b2i64: return pairs.zero_extend(b.b2i32(source));
      case Op::f2u64: return from_float(b.f2f(source, 32));
      default: {
         const Value value = b.f2f(source, 32);
         const WordPair magnitude = from_float(b.fabs(value));
         return pairs.negate_if(b.flt(value, b.imm_float(0)), magnitude);
      }
      }
   }

   /// Every step is exact: the high word has no more significant bits than the float.
   WordPair from_float(Value value)
   {
      const Value high = b.ftrunc(b.fmul(value, b.imm_float(0x1p-32)));
      const Value low = b.fadd(value, b.fmul(high, b.imm_float(-0x1p32)));
      return {b.f2u32(low), b.f2u32(high)};
   }

   WordPair wide_result()
   {
      const auto [x, y, z, w] = sources_;
      switch (instr_.op) {
      case Op::ineg: return pairs.subtract(pairs.imm(0), x);
      case Op::iabs: return pairs.magnitude(x);
      case Op::isign: return pairs.sign_extend(b.isign(b.ior(x.high, b.umin(x.low, b.imm(1)))));
      case Op::iadd: return pairs.add(x, y);
      case Op::isub: return pairs.subtract(x, y);
      case Op::imul: return pairs.multiply(x, y);
      case Op::umul_high: return pairs.multiply_high(x, y);
      case Op::imul_high: return signed_multiply_high(x, y);
      case Op::udiv: return pairs.divide(x, y).quotient;
      case Op::umod: return pairs.divide(x, y).remainder;
      case Op::idiv:
      case Op::irem:
      case Op::imod: return signed_divide(x, y);
      case Op::imin: return pairs.select(pairs.less(Op::ilt, x, y), x, y);
      case Op::imax: return pairs.select(pairs.less(Op::ilt, x, y), y, x);
      case Op::umin: return pairs.select(pairs.less(Op::ult, x, y), x, y);
      case Op::umax: return pairs.select(pairs.less(Op::ult, x, y), y, x);
      case Op::iadd_sat: {
         const WordPair sum = pairs.add(x, y);
         return saturate_signed(x, pairs.invert(y), sum);
      }
      case Op::isub_sat: return saturate_signed(x, y, pairs.subtract(x, y));
      case Op::uadd_sat: {
         const WordPair sum = pairs.add(x, y);
         return pairs.select(pairs.less(Op::ult, sum, x), pairs.imm(UINT64_MAX), sum);
      }
      case Op::usub_sat: {
         const WordPair difference = pairs.subtract(x, y);
         return pairs.select(pairs.less(Op::ult, x, y), pairs.imm(0), difference);
      }
      case Op::ihadd: return average(Op::ishr, x, y);
      case Op::uhadd: return average(Op::ushr, x, y);
      default: return bit_result();
      }
   }

   WordPair bit_result()
   {
      const auto [x, y, z, w] = sources_;
      switch (instr_.op) {
      case Op::inot: return pairs.invert(x);
      case Op::iand:
      case Op::ior:
      case Op::ixor: return pairs.bitwise(instr_.op, x, y);
      case Op::bcsel: return pairs.select(instr_.source(0), y, z);
      case Op::ishl:
      case Op::ishr:
      case Op::ushr: return pairs.shift(instr_.op, x, y.low);
      case Op::bit_count: {
         const Value low = b.bit_count(x.low);
         return pairs.zero_extend(b.iadd(low, b.bit_count(x.high)));
      }
      case Op::bitfield_reverse: return {b.bitfield_reverse(x.high), b.bitfield_reverse(x.low)};
      case Op::find_lsb: {
         const Value low = b.find_lsb(x.low);
         return pairs.sign_extend(b.umin(low, b.ior(b.find_lsb(x.high), b.imm(32))));
      }
      case Op::ufind_msb: return pairs.sign_extend(pairs.highest_bit(x));
      case Op::ifind_msb:
         return pairs.sign_extend(pairs.highest_bit(pairs.bitwise(Op::ixor, x, sign_of(x))));
      case Op::ubitfield_extract: return extract_field(Op::ushr, x, y.low, z.low);
      case Op::ibitfield_extract: return extract_field(Op::ishr, x, y.low, z.low);
      case Op::bitfield_insert: return insert_field(x, y, z.low, w.low);
      default: unsupported("{} in 64 bits", instr_.info().name);
      }
   }

   WordPair sign_of(WordPair x) { return pairs.shift(Op::ishr, x, b.imm(63)); }

   WordPair signed_multiply_high(WordPair x, WordPair y)
   {
      WordPair high = pairs.multiply_high(x, y);
      high = pairs.subtract(high, pairs.bitwise(Op::iand, sign_of(x), y));
      return pairs.subtract(high, pairs.bitwise(Op::iand, sign_of(y), x));
   }

   WordPair signed_divide(WordPair x, WordPair y)
   {
      const WordPair dividend = pairs.magnitude(x);
      const auto [quotient, rest] = pairs.divide(dividend, pairs.magnitude(y));
      const Value signs_differ = pairs.is_negative(pairs.bitwise(Op::ixor, x, y));
      if (instr_.op == Op::idiv)
         return pairs.negate_if(signs_differ, quotient);
      const WordPair remainder = pairs.negate_if(pairs.is_negative(x), rest);
      if (instr_.op == Op::irem)
         return remainder;
      const Value wraps = b.iand(signs_differ, b.inot(pairs.equal(rest, pairs.imm(0))));
      return pairs.select(wraps, pairs.add(remainder, y), remainder);
   }

   /// A difference has overflowed if its sign differs from x's, and so does the subtrahend's.
   WordPair saturate_signed(WordPair x, WordPair subtrahend, WordPair result)
   {
      const Value differs = b.ixor(x.high, subtrahend.high);
      const Value overflows = b.ilt(b.iand(differs, b.ixor(x.high, result.high)), b.imm(0));
      const WordPair limit = pairs.bitwise(Op::ixor, sign_of(x), pairs.imm(INT64_MAX));
      return pairs.select(overflows, limit, result);
   }

   WordPair average(Op shift, WordPair x, WordPair y)
   {
      const WordPair half = pairs.shift(shift, pairs.bitwise(Op::ixor, x, y), b.imm(1));
      return pairs.add(pairs.bitwise(Op::iand, x, y), half);
   }

   WordPair extract_field(Op shift, WordPair x, Value offset, Value count)
   {
      const WordPair at_top = pairs.shift(Op::ishl, x, b.ineg(b.iadd(offset, count)));
      const WordPair field = pairs.shift(shift, at_top, b.ineg(count));
      return pairs.select(b.ieq(count, b.imm(0)), pairs.imm(0), field);
   }

   WordPair insert_field(WordPair x, WordPair field, Value offset, Value count)
   {
      const WordPair ones = extract_field(Op::ushr, pairs.imm(UINT64_MAX), b.imm(0), count);
      const WordPair mask = pairs.shift(Op::ishl, ones, offset);
      const WordPair changes = pairs.bitwise(Op::ixor, x, pairs.shift(Op::ishl, field, offset));
      return pairs.bitwise(Op::ixor, x, pairs.bitwise(Op::iand, changes, mask));
   }

   Builder& b;
   PairBuilder pairs;
   const Instr& instr_;
   std::array<WordPair, OpInfo::max_alu_sources> sources_;
};

Rewritten lower(Builder& b, const Instr& instr)
{
   if (instr.op == Op::pack_64_2x32)
      return {};
   if (!instr.is_alu())
      unsupported("{} in 64 bits", instr.info().name);
   const bool reads_double =
      instr.info().sources[0].base == BaseType::Float && b.size_of(instr.source(0)) == 64;
   if (reads_double || (instr.info().result.base == BaseType::Float && instr.bit_size == 64))
      unsupported("64-bit floats, which the {} does not have", b.shader.options.target.name);
   return Int64Lowering(b, instr).run();
}

} // namespace

bool lower_int64(Shader& shader)
{
   const auto to_words = [](Builder& b, Value value) {
      const WordPair words = words_of(b, value);
      return Values{words.low, words.high};
   };
   const auto pack = [](Builder& b, const Values& words) {
      return b.pack_64_2x32(words[0], words[1]);
   };
   return replace_size(shader, 64, 32, to_words, pack, lower);
}

} // namespace halfpipe::nir
