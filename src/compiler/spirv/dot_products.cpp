// Integer dot products. Bytes are multiplied four at a time, and wider integers one by one.

#include "compiler/spirv/formulas.h"
#include "compiler/spirv/opencl/opencl.h"
#include "compiler/spirv/topics.h"

namespace halfpipe::spirv {
namespace {

using enum spv::Op;

/// A vector, or four bytes in one word.
struct Factors {
   Scalars values;
   bool is_signed = false;
};

Value resized(Builder& b, Value value, bool is_signed, unsigned bit_size)
{
   return is_signed ? b.i2i(value, bit_size) : b.u2u(value, bit_size);
}

ScalarList packed(Builder& b, Scalars values)
{
   ScalarList padded(values);
   while (values.size() > 1 && padded.size() % 4)
      padded.push_back(b.imm(0, 8));
   return repack(b, padded, 32);
}

/// No sum of 16 products of bytes overflows 32 bits.
Value dot_of_bytes(Builder& b, Factors left, Factors right, unsigned bit_size)
{
   const Op op = right.is_signed ? Op::sdot_4x8 : left.is_signed ? Op::sudot_4x8 : Op::udot_4x8;
   const ScalarList left_words = packed(b, left.values);
   const ScalarList right_words = packed(b, right.values);
   Value sum = b.imm(0);
   for (size_t i = 0; i < left_words.size(); ++i)
      sum = b.alu(op, left_words[i], right_words[i], sum);
   return resized(b, sum, left.is_signed, bit_size);
}

Value dot_of_integers(Builder& b, Factors left, Factors right, unsigned bit_size)
{
   Value sum = b.imm(0, bit_size);
   for (size_t i = 0; i < left.values.size(); ++i) {
      const Value factor = resized(b, left.values[i], left.is_signed, bit_size);
      sum = b.iadd(sum, b.imul(factor, resized(b, right.values[i], right.is_signed, bit_size)));
   }
   return sum;
}

/// The factors are the operands from `first` on. An accumulator follows them if it saturates.
void define_dot(Context& c, uint32_t first, bool left_signed, bool right_signed, bool saturates)
{
   Builder& b = c.builder();
   c.keep_precision();
   Factors left{c.arg(first, Scalar::Int, 0), left_signed};
   const unsigned factor_size = b.size_of(left.values[0]);
   Factors right{c.arg(first + 1, Scalar::Int, left.values.size(), factor_size), right_signed};
   if (left.values.size() == 1 && factor_size != 32)
      fail("four packed bytes must have 32 bits");
   if (right.is_signed && !left.is_signed)
      std::swap(left, right);

   const unsigned size = c.result_type(Scalar::Int).bit_size;
   Value sum = left.values.size() == 1 || factor_size == 8 ? dot_of_bytes(b, left, right, size)
                                                           : dot_of_integers(b, left, right, size);
   if (saturates) {
      const Value accumulator = c.arg(first + 2, Scalar::Int, 1, size)[0];
      sum = b.alu(left.is_signed ? Op::iadd_sat : Op::uadd_sat, sum, accumulator);
   }
   c.define(sum);
}

} // namespace

void read_integer_dot(Context& c)
{
   const spv::Op op = c.in.op();
   define_dot(c, 0, op != OpUDot && op != OpUDotAccSat, op == OpSDot || op == OpSDotAccSat,
              op == OpSDotAccSat || op == OpUDotAccSat || op == OpSUDotAccSat);
}

/// The names are like dot_acc_sat_4x8packed_su_int, with a letter for the sign of each factor.
bool read_dot_call(Context& c, std::string_view name)
{
   const bool saturates = name.starts_with("dot_acc_sat_");
   const std::string_view prefix = saturates ? "dot_acc_sat_4x8packed_" : "dot_4x8packed_";
   if (!name.starts_with(prefix) || name.size() < prefix.size() + 2)
      return false;
   define_dot(c, 1, name[prefix.size()] == 's', name[prefix.size() + 1] == 's', saturates);
   return true;
}

} // namespace halfpipe::spirv
