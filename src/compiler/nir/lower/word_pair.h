// 64-bit integer arithmetic, built from operations on the two 32-bit words.

#pragma once

#include "compiler/nir/builder.h"

namespace halfpipe::nir {

struct WordPair {
   Value low;
   Value high;
};

class PairBuilder {
public:
   explicit PairBuilder(Builder& b) : b(b) {}

   WordPair imm(uint64_t bits) { return {b.imm(bits), b.imm(bits >> 32)}; }
   WordPair zero_extend(Value word) { return {word, b.imm(0)}; }
   WordPair sign_extend(Value word) { return {word, b.ishr(word, b.imm(31))}; }

   /// iand, ior or ixor.
   WordPair bitwise(Op op, WordPair x, WordPair y);
   WordPair invert(WordPair x) { return {b.inot(x.low), b.inot(x.high)}; }
   WordPair select(Value condition, WordPair x, WordPair y);
   /// ishl, ishr or ushr, by the low 6 bits of a word.
   WordPair shift(Op op, WordPair x, Value count);

   Value equal(WordPair x, WordPair y);
   /// ilt or ult.
   Value less(Op op, WordPair x, WordPair y);
   Value is_negative(WordPair x) { return b.ilt(x.high, b.imm(0)); }

   WordPair add(WordPair x, WordPair y);
   WordPair subtract(WordPair x, WordPair y);
   WordPair negate_if(Value condition, WordPair x);
   WordPair magnitude(WordPair x) { return negate_if(is_negative(x), x); }
   WordPair multiply(WordPair x, WordPair y);
   WordPair multiply_high(WordPair x, WordPair y);

   struct Division {
      WordPair quotient;
      WordPair remainder;
   };
   /// Unsigned. Builds control flow.
   Division divide(WordPair x, WordPair y);

   /// The position of the highest bit that is set, or -1.
   Value highest_bit(WordPair x);

private:
   WordPair multiply_words(Value x, Value y) { return {b.imul(x, y), b.umul_high(x, y)}; }
   bool is_sign_extended(WordPair x) const;
   WordPair phi(WordPair x, WordPair y);
   Division long_division(WordPair x, WordPair y);

   Builder& b;
};

} // namespace halfpipe::nir
