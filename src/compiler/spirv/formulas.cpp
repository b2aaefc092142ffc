#include "compiler/spirv/formulas.h"

#include "util/bits.h"

#include <limits>

namespace halfpipe::spirv {
Real polynomial(Real x, std::initializer_list<double> coefficients)
{
   Value sum;
   for (auto term = std::rbegin(coefficients); term != std::rend(coefficients); ++term)
      sum = sum ? x * sum + *term : x.literal(*term);
   return {x.b, sum};
}

Real dot(Builder& b, Scalars left, Scalars right)
{
   // The order of this sum is ours to choose. The last factor is often the 1 of a homogeneous
   // point, and starting there makes every step a multiply-add.
   const bool is_precise = !b.flags.has(nir::Flag::Contract);
   Value sum;
   for (size_t step = 0; step < left.size(); ++step) {
      const size_t i = is_precise ? step : left.size() - 1 - step;
      const Value product = b.fmul(left[i], right[i]);
      sum = sum ? b.fadd(sum, product) : product;
   }
   return {b, sum};
}

ScalarList cross(Builder& b, Scalars left, Scalars right)
{
   ScalarList product;
   for (unsigned i = 0; i < 3; ++i) {
      const unsigned j = (i + 1) % 3;
      const unsigned k = (i + 2) % 3;
      const Real forward = Real{b, left[j]} * right[k];
      product.push_back(forward - b.fmul(left[k], right[j]));
   }
   return product;
}

Value copy_sign(Builder& b, Value magnitude, Value sign)
{
   const Without bits_matter(b, nir::Flag::Relaxed);
   const uint64_t rest = bit_mask(b.size_of(sign) - 1);
   const Value unsigned_part = b.iand(magnitude, b.imm_like(sign, rest));
   return b.ior(unsigned_part, b.iand(sign, b.imm_like(sign, ~rest)));
}

Value narrowed(Builder& b, Value x, unsigned bit_size)
{
   return bit_size == 16 ? b.f2f16_rtne(x) : x;
}

Value is_nan(Builder& b, Value x)
{
   const Without exact(b, nir::float_freedoms);
   return b.fneu(x, x);
}

Value is_infinite(Builder& b, Value x)
{
   const Without exact(b, nir::float_freedoms | nir::Flag::Relaxed);
   return Real{b, x}.abs().equals(std::numeric_limits<double>::infinity());
}

Value pick(Builder& b, Scalars scalars, Value index)
{
   Value picked = scalars[0];
   for (uint32_t i = 1; i < scalars.size(); ++i)
      picked = b.bcsel(b.ieq(index, b.imm_like(index, i)), scalars[i], picked);
   return picked;
}

nir::Values Matrix::row(uint32_t i) const
{
   nir::Values values;
   for (uint32_t column = 0; column < columns; ++column)
      values.push_back(at(column, i));
   return values;
}

Matrix matrix_arg(Context& c, uint32_t i)
{
   const Operand& operand = c.arg(i);
   const Type& type = *operand.type;
   if (type.scalar != Scalar::Float || type.bit_size != c.result_type().bit_size)
      fail("%{} must be floats of the result's size", c.in[i]);
   const uint32_t columns = type.kind == Type::Kind::Matrix ? type.length : 1;
   return {c.scalars(operand), type.num_scalars / columns, columns};
}

void define_floats(Context& c, Scalars scalars)
{
   if (c.result_type().scalar != Scalar::Float)
      fail("the result must be floats");
   c.define(scalars);
}

void define_pair(Context& c, Scalars first, Scalars second)
{
   const Type& type = c.result_type();
   if (!type.is_struct() || type.length != 2 || type.child(0).num_scalars != first.size())
      fail("the operands do not give a result of type %{}", type.id);
   ScalarList both(first);
   both.append(second);
   c.define(both);
}

} // namespace halfpipe::spirv
