#include "compiler/nir/lower/word_pair.h"

namespace halfpipe::nir {

WordPair PairBuilder::bitwise(Op op, WordPair x, WordPair y)
{
   return {b.alu(op, x.low, y.low), b.alu(op, x.high, y.high)};
}

WordPair PairBuilder::select(Value condition, WordPair x, WordPair y)
{
   return {b.bcsel(condition, x.low, y.low), b.bcsel(condition, x.high, y.high)};
}

WordPair PairBuilder::shift(Op op, WordPair x, Value count)
{
   const bool left = op == Op::ishl;
   const Op forward = left ? Op::ishl : Op::ushr;
   const Op backward = left ? Op::ushr : Op::ishl;
   const Value giver = left ? x.low : x.high;
   const Value taker = left ? x.high : x.low;

   // A word's shift counts modulo 32, so the bits that cross go in two steps: 1, and 31 - count.
   const std::optional<uint64_t> known = b.shader.as_constant(count);
   Value crossing;
   if (known && *known % 32) {
      count = b.imm(*known % 32);
      const bool repeats_sign = left && is_sign_extended(x);
      crossing = b.alu(repeats_sign ? Op::ishr : backward, giver, b.imm(32 - *known % 32));
      if (repeats_sign && !(*known & 32))
         return {b.ishl(giver, count), crossing};
   } else {
      const Value second_step = b.inot(count);
      crossing = b.alu(backward, b.alu(backward, giver, b.imm(1)), second_step);
   }

   const Value far = known ? b.imm_bool(*known & 32) : b.ine(b.iand(count, b.imm(32)), b.imm(0));
   const Value given = b.alu(op, giver, count);
   const Value taken = b.ior(b.alu(forward, taker, count), crossing);
   const Value fill = op == Op::ishr ? b.ishr(giver, b.imm(31)) : b.imm(0);
   const Value new_giver = b.bcsel(far, fill, given);
   const Value new_taker = b.bcsel(far, given, taken);
   return left ? WordPair{new_giver, new_taker} : WordPair{new_taker, new_giver};
}

Value PairBuilder::equal(WordPair x, WordPair y)
{
   const Value low = b.ieq(x.low, y.low);
   return b.iand(low, b.ieq(x.high, y.high));
}

Value PairBuilder::less(Op op, WordPair x, WordPair y)
{
   if (is_sign_extended(x) && is_sign_extended(y))
      return b.alu(op, x.low, y.low);
   const Value same_high = b.ieq(x.high, y.high);
   const Value by_low = b.ult(x.low, y.low);
   return b.bcsel(same_high, by_low, b.alu(op, x.high, y.high));
}

WordPair PairBuilder::add(WordPair x, WordPair y)
{
   const Value low = b.iadd(x.low, y.low);
   const Value carry = b.b2i32(b.ult(low, b[x.low].is_constant() ? x.low : y.low));
   return {low, b.iadd(b.iadd(x.high, y.high), carry)};
}

WordPair PairBuilder::subtract(WordPair x, WordPair y)
{
   const Value borrow = b.b2i32(b.ult(x.low, y.low));
   return {b.isub(x.low, y.low), b.isub(b.isub(x.high, y.high), borrow)};
}

WordPair PairBuilder::negate_if(Value condition, WordPair x)
{
   return select(condition, subtract(imm(0), x), x);
}

bool PairBuilder::is_sign_extended(WordPair x) const
{
   const Instr& high = b[x.high];
   if (high.is_constant() && b[x.low].is_constant())
      return high.bits() == (b[x.low].bits() >> 31 ? UINT32_MAX : 0);
   return high.op == Op::ishr && high.source(0) == x.low &&
          b.shader.as_constant(high.source(1)) == 31;
}

WordPair PairBuilder::multiply(WordPair x, WordPair y)
{
   if (is_sign_extended(x) && is_sign_extended(y))
      return {b.imul(x.low, y.low), b.imul_high(x.low, y.low)};
   const WordPair product = multiply_words(x.low, y.low);
   const Value partial = b.iadd(product.high, b.imul(x.low, y.high));
   return {product.low, b.iadd(partial, b.imul(x.high, y.low))};
}

WordPair PairBuilder::multiply_high(WordPair x, WordPair y)
{
   // A product of two words has room for a third word, and a fourth, to be added.
   const auto multiply_add = [&](Value p, Value q, Value addend) {
      const WordPair product = multiply_words(p, q);
      return add(product, zero_extend(addend));
   };
   const WordPair first = multiply_add(x.high, y.low, b.umul_high(x.low, y.low));
   const WordPair second = multiply_add(x.low, y.high, first.low);
   const WordPair top = multiply_add(x.high, y.high, first.high);
   return add(top, zero_extend(second.high));
}

Value PairBuilder::highest_bit(WordPair x)
{
   const Value in_low = b.ieq(x.high, b.imm(0));
   const Value position = b.ufind_msb(b.bcsel(in_low, x.low, x.high));
   return b.iadd(position, b.bcsel(in_low, b.imm(0), b.imm(32)));
}

WordPair PairBuilder::phi(WordPair x, WordPair y)
{
   return {b.phi(x.low, y.low), b.phi(x.high, y.high)};
}

/// A bit an iteration. The dividend leaves `bits` at the top as the quotient enters at the bottom.
PairBuilder::Division PairBuilder::long_division(WordPair x, WordPair y)
{
   const Value one = b.imm(1);
   const ConstructId loop = b.push_loop();
   b.shader[loop].unroll = Construct::Unroll::Never;
   const Value count = b.loop_phi(b.imm(64));
   const WordPair bits{b.loop_phi(x.low), b.loop_phi(x.high)};
   const WordPair rest{b.loop_phi(b.imm(0)), b.loop_phi(b.imm(0))};

   WordPair doubled = shift(Op::ishl, rest, one);
   doubled.low = b.ior(doubled.low, b.ushr(bits.high, b.imm(31)));
   const Value fits = b.inot(less(Op::ult, doubled, y));
   Division next{shift(Op::ishl, bits, one), select(fits, subtract(doubled, y), doubled)};
   next.quotient.low = b.ior(next.quotient.low, b.b2i32(fits));
   const Value remaining = b.isub(count, one);
   b.break_if(b.ieq(remaining, b.imm(0)), loop);

   b.set_next(count, remaining);
   b.set_next(bits.low, next.quotient.low);
   b.set_next(bits.high, next.quotient.high);
   b.set_next(rest.low, next.remainder.low);
   b.set_next(rest.high, next.remainder.high);
   b.pop(loop);
   return next;
}

PairBuilder::Division PairBuilder::divide(WordPair x, WordPair y)
{
   const auto short_division = [&] {
      const Value quotient = b.udiv(x.low, y.low);
      return Division{zero_extend(quotient), zero_extend(b.isub(x.low, b.imul(quotient, y.low)))};
   };
   // Most 64-bit operands are sizes and indices, which fit a word.
   const Value are_words = b.ieq(b.ior(x.high, y.high), b.imm(0));
   if (b[are_words].is_constant())
      return b[are_words].bits() ? short_division() : long_division(x, y);

   const ConstructId branch = b.push_if(are_words);
   const Division fast = short_division();
   b.push_else(branch);
   const Division slow = long_division(x, y);
   b.pop(branch);
   return {phi(fast.quotient, slow.quotient), phi(fast.remainder, slow.remainder)};
}

} // namespace halfpipe::nir
