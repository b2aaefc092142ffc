// What the expansions of several instructions share.

#pragma once

#include "compiler/nir/repack.h"
#include "compiler/spirv/context.h"

namespace halfpipe::spirv {

/// A float value with operators, so that a formula reads as one. Literals take its size.
struct Real {
   Builder& b;
   Value value;

   operator Value() const { return value; }
   Real literal(double number) const { return {b, b.imm_float_like(value, number)}; }
   Real apply(Op op, Value other = {}) const { return {b, b.alu(op, value, other)}; }

   Real operator-() const { return apply(Op::fneg); }
   Real operator+(Value other) const { return apply(Op::fadd, other); }
   Real operator-(Value other) const { return {b, b.fsub(value, other)}; }
   Real operator*(Value other) const { return apply(Op::fmul, other); }
   Real operator/(Value other) const { return apply(Op::fdiv, other); }
   Real operator+(double number) const { return *this + literal(number); }
   Real operator-(double number) const { return *this + literal(-number); }
   Real operator*(double number) const { return *this * literal(number); }
   Real operator/(double number) const { return *this / literal(number); }
   friend Real operator-(double number, Real x) { return -x + number; }

   Value operator<(Value other) const { return b.flt(value, other); }
   Value operator<(double number) const { return *this < literal(number); }
   Value operator>(double number) const { return literal(number) < *this; }
   Value equals(double number) const { return b.feq(value, literal(number)); }

   Real abs() const { return apply(Op::fabs); }
   Real sqrt() const { return apply(Op::fsqrt); }
   Real rcp() const { return apply(Op::frcp); }
   Real clamp(double low, double high) const
   {
      return apply(Op::fmax, literal(low)).apply(Op::fmin, literal(high));
   }
   /// `other` where the condition holds, and otherwise this.
   Real unless(Value condition, Value other) const { return {b, b.bcsel(condition, other, value)}; }
};

/// By Horner's rule; the constant term comes first.
Real polynomial(Real x, std::initializer_list<double> coefficients);

Real dot(Builder& b, Scalars left, Scalars right);
ScalarList cross(Builder& b, Scalars left, Scalars right);
Value copy_sign(Builder& b, Value magnitude, Value sign);
/// A float as one of `bit_size` bits, 16 or 32, rounded to nearest.
Value narrowed(Builder& b, Value x, unsigned bit_size);
Value is_nan(Builder& b, Value x);
Value is_infinite(Builder& b, Value x);

/// `scalars[index]`, by selects. An index past the end gives any of them.
Value pick(Builder& b, Scalars scalars, Value index);

/// Floats by columns. A vector is one column.
struct Matrix {
   Scalars scalars;
   uint32_t rows = 0;
   uint32_t columns = 0;

   Value at(uint32_t column, uint32_t row) const { return scalars[column * rows + row]; }
   Scalars column(uint32_t i) const { return scalars.subspan(size_t{i} * rows, rows); }
   nir::Values row(uint32_t i) const;
};

/// An operand that is a float scalar, vector or matrix of the result's size.
Matrix matrix_arg(Context& c, uint32_t i);
/// Defines a result that is such a type.
void define_floats(Context& c, Scalars scalars);
/// Defines a result that is a struct of two scalars or vectors.
void define_pair(Context& c, Scalars first, Scalars second);

/// Takes freedoms from the instructions that are built while it lives.
class Without {
public:
   Without(Builder& b, nir::Flags flags) : b_(b), saved_(b.flags)
   {
      b.flags = b.flags.without(flags);
   }
   Without(const Without&) = delete;
   Without& operator=(const Without&) = delete;
   ~Without() { b_.flags = saved_; }

private:
   Builder& b_;
   nir::Flags saved_;
};

} // namespace halfpipe::spirv
