// Comparisons, logic and selects.

#include "compiler/spirv/formulas.h"
#include "compiler/spirv/topics.h"
#include "util/bits.h"

namespace halfpipe::spirv {
namespace {

using enum spv::Op;
using enum Scalar;

template <Op op>
Value swapped(Builder& b, Value x, Value y)
{
   return b.alu(op, y, x);
}

template <Op op>
Value negated(Builder& b, Value x, Value y)
{
   return b.inot(b.alu(op, x, y));
}

template <Op op>
Value negated_swapped(Builder& b, Value x, Value y)
{
   return negated<op>(b, y, x);
}

Value less_or_greater(Builder& b, Value x, Value y)
{
   const Value less = b.flt(x, y);
   return b.ior(less, b.flt(y, x));
}

Value unordered(Builder& b, Value x, Value y)
{
   const Value first = is_nan(b, x);
   return b.ior(first, is_nan(b, y));
}

template <Value (*relation)(Builder&, Value, Value)>
Value opposite(Builder& b, Value x, Value y)
{
   return b.inot(relation(b, x, y));
}

Value exponent_field(Builder& b, Value x)
{
   return b.imm_like(x, b.size_of(x) == 16 ? 0x7c00 : 0x7f800000);
}

Value is_finite(Builder& b, Value x)
{
   const Value field = exponent_field(b, x);
   return b.ine(b.iand(x, field), field);
}

Value is_normal(Builder& b, Value x)
{
   const Value finite = is_finite(b, x);
   const Value exponent = b.iand(x, exponent_field(b, x));
   return b.iand(finite, b.ine(exponent, b.imm_like(x, 0)));
}

void read_reduction(Context& c, Op op)
{
   const Scalars conditions = c.arg(0, Bool, 0);
   Value result = conditions[0];
   for (const Value condition : conditions.subspan(1))
      result = c.builder().alu(op, result, condition);
   c.define(result);
}

void read_select(Context& c)
{
   const Type& type = c.result_type();
   const Scalars conditions = c.arg(0, Bool, 0);
   if (conditions.size() != 1 && conditions.size() != type.num_scalars)
      fail("the condition and the result differ in length");
   const Operand& first = c.arg(1, type);
   const Operand& second = c.arg(2, type);
   const Scalars if_true = c.scalars(first);
   const Scalars if_false = c.scalars(second);
   ScalarList chosen;
   for (size_t i = 0; i < if_true.size(); ++i)
      chosen.push_back(
         c.builder().bcsel(conditions[i % conditions.size()], if_true[i], if_false[i]));
   const nir::Access duties = nir::AccessFlag::Volatile | nir::AccessFlag::Coherent;
   c.define(chosen, Operand::Form::Plain, (first.access | second.access) & duties);
}

/// RelaxedPrecision on a boolean result means nothing. Two numbers are compared in 16 bits only if
/// neither loses precision by that.
bool compares_relaxed(Context& c)
{
   if (c.in.op() < OpIEqual)
      return false;
   bool any = false;
   for (uint32_t i = 0; i < 2; ++i) {
      if (c.arg(i).form == Operand::Form::Constant)
         continue;
      if (!decorated_flags(c.module, c.in[i], {}).has(nir::Flag::Relaxed))
         return false;
      any = true;
   }
   return any;
}

} // namespace

void read_relation(Context& c)
{
   if (c.result_type().scalar == Bool) {
      c.keep_precision();
      if (compares_relaxed(c))
         c.builder().flags |= nir::Flag::Relaxed;
   }

   switch (c.in.op()) {
   case OpSelect: return read_select(c);
   case OpAny: return read_reduction(c, Op::ior);
   case OpAll: return read_reduction(c, Op::iand);
   case OpLogicalEqual: return c.map(Bool, Op::ieq);
   case OpLogicalNotEqual: return c.map(Bool, Op::ine);
   case OpLogicalOr: return c.map(Bool, Op::ior);
   case OpLogicalAnd: return c.map(Bool, Op::iand);
   case OpLogicalNot: return c.map(Bool, Op::inot);

   case OpIEqual: return c.map(Int, Op::ieq);
   case OpINotEqual: return c.map(Int, Op::ine);
   case OpULessThan: return c.map(Int, Op::ult);
   case OpSLessThan: return c.map(Int, Op::ilt);
   case OpUGreaterThanEqual: return c.map(Int, Op::uge);
   case OpSGreaterThanEqual: return c.map(Int, Op::ige);
   case OpUGreaterThan: return c.map(Int, swapped<Op::ult>);
   case OpSGreaterThan: return c.map(Int, swapped<Op::ilt>);
   case OpULessThanEqual: return c.map(Int, swapped<Op::uge>);
   case OpSLessThanEqual: return c.map(Int, swapped<Op::ige>);

   case OpFOrdEqual: return c.map(Float, Op::feq);
   case OpFUnordNotEqual: return c.map(Float, Op::fneu);
   case OpFOrdLessThan: return c.map(Float, Op::flt);
   case OpFOrdGreaterThanEqual: return c.map(Float, Op::fge);
   case OpFOrdGreaterThan: return c.map(Float, swapped<Op::flt>);
   case OpFOrdLessThanEqual: return c.map(Float, swapped<Op::fge>);
   case OpFUnordLessThan: return c.map(Float, negated<Op::fge>);
   case OpFUnordGreaterThanEqual: return c.map(Float, negated<Op::flt>);
   case OpFUnordGreaterThan: return c.map(Float, negated_swapped<Op::fge>);
   case OpFUnordLessThanEqual: return c.map(Float, negated_swapped<Op::flt>);
   case OpFOrdNotEqual:
   case OpLessOrGreater: return c.map(Float, less_or_greater);
   case OpFUnordEqual: return c.map(Float, opposite<less_or_greater>);
   case OpUnordered: return c.map(Float, unordered);
   case OpOrdered: return c.map(Float, opposite<unordered>);

   case OpIsNan: return c.map(Float, is_nan);
   case OpIsInf: return c.map(Float, is_infinite);
   case OpIsFinite: return c.map(Float, is_finite);
   case OpIsNormal: return c.map(Float, is_normal);
   case OpSignBitSet:
      return c.map(Float, [](Builder& b, Value x) { return b.ilt(x, b.imm_like(x, 0)); });
   default: c.refuse_opcode();
   }
}

} // namespace halfpipe::spirv
