// Arithmetic, bit operations and derivatives.

#include "compiler/spirv/formulas.h"
#include "compiler/spirv/opencl/opencl.h"
#include "compiler/spirv/topics.h"

namespace halfpipe::spirv {
namespace {

using enum spv::Op;
using enum Scalar;

template <Op to_integer>
Value remainder(Builder& b, Value x, Value y)
{
   const Real quotient = (Real{b, x} / y).apply(to_integer);
   return b.fsub(x, quotient * y);
}

void read_scaling(Context& c)
{
   const Matrix matrix = matrix_arg(c, 0);
   const Value factor = c.arg(1, Float, 1, c.result_type().bit_size)[0];
   ScalarList scaled;
   for (const Value scalar : matrix.scalars)
      scaled.push_back(c.builder().fmul(scalar, factor));
   define_floats(c, scaled);
}

Matrix as_row(const Matrix& vector)
{
   return {vector.scalars, 1, static_cast<uint32_t>(vector.scalars.size())};
}

void read_product(Context& c)
{
   Matrix left = matrix_arg(c, 0);
   Matrix right = matrix_arg(c, 1);
   if (c.in.op() == OpVectorTimesMatrix || c.in.op() == OpDot)
      left = as_row(left);
   if (c.in.op() == OpOuterProduct)
      right = as_row(right);
   if (left.columns != right.rows)
      fail("{} columns cannot be multiplied by {} rows", left.columns, right.rows);

   ScalarList product;
   for (uint32_t column = 0; column < right.columns; ++column) {
      for (uint32_t row = 0; row < left.rows; ++row)
         product.push_back(dot(c.builder(), left.row(row), right.column(column)));
   }
   define_floats(c, product);
}

/// A sum, a difference or a product, and what does not fit in it.
void read_extended(Context& c)
{
   Builder& b = c.builder();
   c.keep_precision();
   const Scalars left = c.arg(0, Int, 0);
   const unsigned size = b.size_of(left[0]);
   const Scalars right = c.arg(1, Int, left.size(), size);
   const auto as_integer = [&](Value carry) {
      return b.convert(carry, nir::BaseType::Bool, {nir::BaseType::Uint, uint8_t(size)});
   };

   ScalarList low;
   ScalarList high;
   for (size_t i = 0; i < left.size(); ++i) {
      if (c.in.op() == OpIAddCarry) {
         low.push_back(b.iadd(left[i], right[i]));
         high.push_back(as_integer(b.ult(low[i], left[i])));
      } else if (c.in.op() == OpISubBorrow) {
         low.push_back(b.isub(left[i], right[i]));
         high.push_back(as_integer(b.ult(left[i], right[i])));
      } else {
         const Op upper = c.in.op() == OpSMulExtended ? Op::imul_high : Op::umul_high;
         low.push_back(b.imul(left[i], right[i]));
         high.push_back(b.alu(upper, left[i], right[i]));
      }
   }
   define_pair(c, low, high);
}

void read_shift(Context& c, Op op)
{
   Builder& b = c.builder();
   const Scalars values = c.arg(0, Int, 0);
   const Scalars counts = c.arg(1, Int, values.size());
   ScalarList shifted;
   for (size_t i = 0; i < values.size(); ++i)
      shifted.push_back(b.alu(op, values[i], b.u2u(counts[i], b.size_of(values[i]))));
   c.define(shifted);
}

void read_bit_field(Context& c, Op op)
{
   Builder& b = c.builder();
   c.keep_precision();
   const bool inserts = op == Op::bitfield_insert;
   const Scalars values = c.arg(0, Int, 0);
   const unsigned size = b.size_of(values[0]);
   const Scalars fields = inserts ? c.arg(1, Int, values.size(), size) : Scalars();
   const Value offset = b.u2u(c.scalar_arg(1 + inserts, Int), size);
   const Value count = b.u2u(c.scalar_arg(2 + inserts, Int), size);
   ScalarList results;
   for (size_t i = 0; i < values.size(); ++i) {
      results.push_back(inserts ? b.alu(op, values[i], fields[i], offset, count)
                                : b.alu(op, values[i], offset, count));
   }
   c.define(results);
}

void read_bit_count(Context& c)
{
   Builder& b = c.builder();
   c.keep_precision();
   ScalarList counts;
   for (const Value value : c.arg(0, Int, 0))
      counts.push_back(b.u2u(b.bit_count(value), c.result_type(Int).bit_size));
   c.define(counts);
}

Value width(Builder& b, Value x)
{
   const Value across = b.fabs(b.ddx(b.size_of(x), x));
   return b.fadd(across, b.fabs(b.ddy(b.size_of(x), x)));
}

Value fine_width(Builder& b, Value x)
{
   const Value across = b.fabs(b.ddx_fine(b.size_of(x), x));
   return b.fadd(across, b.fabs(b.ddy_fine(b.size_of(x), x)));
}

} // namespace

void read_arithmetic(Context& c)
{
   switch (c.in.op()) {
   case OpSNegate: return c.map(Int, Op::ineg);
   case OpIAdd: return c.map(Int, Op::iadd);
   case OpISub: return c.map(Int, Op::isub);
   case OpIMul: return c.map(Int, Op::imul);
   case OpUDiv: return c.map(Int, Op::udiv);
   case OpSDiv: return c.map(Int, Op::idiv);
   case OpUMod: return c.map(Int, Op::umod);
   case OpSRem: return c.map(Int, Op::irem);
   case OpSMod: return c.map(Int, Op::imod);
   case OpFNegate: return c.map(Float, Op::fneg);
   case OpFAdd: return c.map(Float, Op::fadd);
   case OpFSub: return c.map(Float, [](Builder& b, Value x, Value y) { return b.fsub(x, y); });
   case OpFMul: return c.map(Float, Op::fmul);
   case OpFDiv: return c.module.is_kernel() ? read_kernel_division(c) : c.map(Float, Op::fdiv);
   case OpFRem: return c.map(Float, remainder<Op::ftrunc>);
   case OpFMod: return c.map(Float, remainder<Op::ffloor>);
   case OpVectorTimesScalar:
   case OpMatrixTimesScalar: return read_scaling(c);
   case OpVectorTimesMatrix:
   case OpMatrixTimesVector:
   case OpMatrixTimesMatrix:
   case OpOuterProduct:
   case OpDot: return read_product(c);
   case OpIAddCarry:
   case OpISubBorrow:
   case OpUMulExtended:
   case OpSMulExtended: return read_extended(c);
   case OpSDot:
   case OpUDot:
   case OpSUDot:
   case OpSDotAccSat:
   case OpUDotAccSat:
   case OpSUDotAccSat: return read_integer_dot(c);
   default: c.refuse_opcode();
   }
}

void read_bit_operation(Context& c)
{
   switch (c.in.op()) {
   case OpShiftRightLogical: return read_shift(c, Op::ushr);
   case OpShiftRightArithmetic: return read_shift(c, Op::ishr);
   case OpShiftLeftLogical: return read_shift(c, Op::ishl);
   case OpBitwiseOr: return c.map(Int, Op::ior);
   case OpBitwiseXor: return c.map(Int, Op::ixor);
   case OpBitwiseAnd: return c.map(Int, Op::iand);
   case OpNot: return c.map(Int, Op::inot);
   case OpBitFieldInsert: return read_bit_field(c, Op::bitfield_insert);
   case OpBitFieldSExtract: return read_bit_field(c, Op::ibitfield_extract);
   case OpBitFieldUExtract: return read_bit_field(c, Op::ubitfield_extract);
   case OpBitReverse: c.keep_precision(); return c.map(Int, Op::bitfield_reverse);
   case OpBitCount: return read_bit_count(c);
   default: c.refuse_opcode();
   }
}

void read_derivative(Context& c)
{
   c.require_fragment_stage();
   switch (c.in.op()) {
   case OpDPdx:
   case OpDPdxCoarse:
      return c.map(Float, [](Builder& b, Value x) { return b.ddx(b.size_of(x), x); });
   case OpDPdy:
   case OpDPdyCoarse:
      return c.map(Float, [](Builder& b, Value x) { return b.ddy(b.size_of(x), x); });
   case OpDPdxFine:
      return c.map(Float, [](Builder& b, Value x) { return b.ddx_fine(b.size_of(x), x); });
   case OpDPdyFine:
      return c.map(Float, [](Builder& b, Value x) { return b.ddy_fine(b.size_of(x), x); });
   case OpFwidth:
   case OpFwidthCoarse: return c.map(Float, width);
   case OpFwidthFine: return c.map(Float, fine_width);
   default: c.refuse_opcode();
   }
}

} // namespace halfpipe::spirv
