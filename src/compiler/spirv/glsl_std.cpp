// The extended instructions of GLSL.std.450, to the precision that Vulkan asks of them.

#include "compiler/nir/evaluate.h"
#include "compiler/spirv/formulas.h"
#include "compiler/spirv/pointers.h"
#include "compiler/spirv/topics.h"
#include "util/bits.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <limits>
#include <numbers>

namespace halfpipe::spirv {
namespace {

using enum Scalar;
using std::numbers::pi;

// The polynomials are minimax fits of the relative error, which is at most 5e-5.

Real atan_to_one(Real x)
{
   return x * polynomial(x * x, {0.99999563, -0.33299458, 0.1956358, -0.12123872, 0.057476909,
                                 -0.013480307});
}

Real acos_of_positive(Real x)
{
   const Real root = (1.0 - x).sqrt();
   return root * polynomial(x, {1.5707254, -0.21205247, 0.074093135, -0.018616348});
}

Real with_sign_of(Real magnitude, Real x)
{
   const Value negative = x < 0.0;
   return magnitude.unless(negative, -magnitude);
}

/// The angle of a point in the first quadrant, whose smaller coordinate is `ratio` of its larger.
Real first_quadrant_angle(Real y, Real x, Real ratio)
{
   const Real angle = atan_to_one(ratio);
   const Value is_steep = x < y;
   return angle.unless(is_steep, pi / 2 - angle);
}

Real arc_tangent(Real x)
{
   const Real one = x.literal(1);
   const Real smaller = x.abs().apply(Op::fmin, one);
   const Real ratio = smaller / x.abs().apply(Op::fmax, one);
   return with_sign_of(first_quadrant_angle(x.abs(), one, ratio), x);
}

Real arc_cosine(Real x)
{
   const Real angle = acos_of_positive(x.abs());
   const Value negative = x < 0.0;
   return angle.unless(negative, pi - angle);
}

Real arc_sine(Real x)
{
   const Real near_zero = x * polynomial(x * x, {1.0000311, 0.16453883, 0.095988121});
   const Real elsewhere = with_sign_of(pi / 2 - acos_of_positive(x.abs()), x);
   return elsewhere.unless(x.abs() < 0.5, near_zero);
}

Real exponential(Real x)
{
   return (x * std::numbers::log2e).apply(Op::fexp2);
}

Real logarithm(Real x)
{
   return x.apply(Op::flog2) * std::numbers::ln2;
}

Real tangent(Real x)
{
   const Real sine = x.apply(Op::fsin);
   return sine / x.apply(Op::fcos);
}

Real hyperbolic_sine(Real x)
{
   const Real rising = exponential(x);
   return (rising - exponential(-x)) * 0.5;
}

Real hyperbolic_cosine(Real x)
{
   const Real rising = exponential(x);
   return (rising + exponential(-x)) * 0.5;
}

Real hyperbolic_tangent(Real x)
{
   // Beyond 10 the result rounds to 1, and the exponential would go on to overflow.
   const Real growth = (x.clamp(-10, 10) * (2 * std::numbers::log2e)).apply(Op::fexp2);
   const Real less = growth - 1.0;
   return less / (growth + 1.0);
}

Real area_sine(Real x)
{
   const Real root = (x * x + 1.0).sqrt();
   return with_sign_of(logarithm(x.abs() + root), x);
}

Real area_cosine(Real x)
{
   return logarithm(x + (x * x - 1.0).sqrt());
}

Real area_tangent(Real x)
{
   const Real more = x + 1.0;
   return logarithm(more / (1.0 - x)) * 0.5;
}

/// The steps of these formulas need 32 bits, whatever their results do.
template <Real (*function)(Real)>
Value in_32_bits(Builder& b, Value x)
{
   const Without full(b, nir::Flag::Relaxed);
   return narrowed(b, function({b, b.f2f(x, 32)}), b.size_of(x));
}

/// A half computes in 32 bits, since the error of the product grows with the exponent.
template <Real (*function)(Real)>
Value relaxable(Builder& b, Value x)
{
   return narrowed(b, function({b, b.f2f(x, 32)}), b.size_of(x));
}

Value arc_tangent_of_ratio(Builder& b, Value rise, Value run)
{
   const Without full(b, nir::Flag::Relaxed);
   const Real y{b, b.f2f(rise, 32)};
   const Real x{b, b.f2f(run, 32)};
   const Without infinities_matter(b, nir::float_freedoms);
   const Real up = y.abs();
   const Real across = x.abs();

   // The reciprocal of a huge divisor would be flushed. The tiny floor makes the angle of the
   // origin 0, which applications count on.
   const Real larger = across.apply(Op::fmax, up);
   const Value is_huge = larger > 0x1p126;
   const Real scale = x.literal(1).unless(is_huge, x.literal(0.25));
   const Real divisor = (larger * scale).apply(Op::fmax, x.literal(0x1p-126));
   const Real smaller = across.apply(Op::fmin, up);
   const Real ratio = smaller * scale / divisor;
   // Two infinities still have an angle.
   const Value both_infinite = smaller > std::numeric_limits<float>::max();
   const Real angle = first_quadrant_angle(up, across, ratio.unless(both_infinite, x.literal(1)));
   const Value is_left = x < 0.0;
   return narrowed(b, with_sign_of(angle.unless(is_left, pi - angle), y), b.size_of(rise));
}

template <Op max, Op min>
Value clamp(Builder& b, Value x, Value low, Value high)
{
   return b.alu(min, b.alu(max, x, low), high);
}

Value mix(Builder& b, Value x, Value y, Value weight)
{
   const Real a{b, weight};
   if (b.flags.has(nir::Flag::Reassociate | nir::Flag::NoInf))
      return a * b.fsub(y, x) + x;
   // This form gives each end exactly, however far apart they are.
   const Real first = (1.0 - a) * x;
   return first + a * y;
}

Value step(Builder& b, Value edge, Value x)
{
   const auto size = static_cast<uint8_t>(b.size_of(x));
   // Not x >= edge: a NaN gives 1.
   return b.convert(b.inot(b.flt(x, edge)), nir::BaseType::Bool, {nir::BaseType::Float, size});
}

Value smooth_step(Builder& b, Value low, Value high, Value x)
{
   const Real above = Real{b, x} - low;
   const Real t = (above / b.fsub(high, low)).apply(Op::fsat);
   const Real rest = t * -2.0 + 3.0;
   return t * t * rest;
}

Value multiply_add(Builder& b, Value x, Value y, Value z)
{
   return b.flags.has(nir::Flag::Contract) ? b.fadd(b.fmul(x, y), z) : b.fmad(x, y, z);
}

void read_modf(Context& c, bool gives_struct)
{
   Builder& b = c.builder();
   c.keep_precision();
   ScalarList fractions;
   ScalarList wholes;
   for (const Value x : c.arg(0, Float, 0)) {
      wholes.push_back(b.ftrunc(x));
      Real fraction{b, b.fsub(x, wholes.back())};
      if (!b.flags.has(nir::Flag::NoInf))
         fraction.value = fraction.unless(is_infinite(b, x), fraction.literal(0));
      if (!b.flags.has(nir::Flag::NoSignedZero))
         fraction.value = copy_sign(b, fraction, x);
      fractions.push_back(fraction);
   }
   if (gives_struct)
      return define_pair(c, fractions, wholes);
   store_through_arg(c, 1, wholes);
   c.define(fractions);
}

void read_frexp(Context& c, bool gives_struct)
{
   Builder& b = c.builder();
   c.keep_precision();
   const Type& result = c.result_type();
   const bool is_pair = result.is_struct() && result.length == 2;
   const Type& exponent = !gives_struct ? c.pointee(*c.arg(1).type)
                          : is_pair     ? result.child(1)
                                        : result;
   if (exponent.scalar != Int)
      fail("the exponent must be an integer");
   ScalarList significands;
   ScalarList exponents;
   for (const Value x : c.arg(0, Float, 0)) {
      significands.push_back(b.frexp_sig(x));
      exponents.push_back(b.i2i(b.frexp_exp(x), exponent.bit_size));
   }
   if (gives_struct)
      return define_pair(c, significands, exponents);
   store_through_arg(c, 1, exponents);
   c.define(significands);
}

void read_ldexp(Context& c)
{
   Builder& b = c.builder();
   c.keep_precision();
   const Scalars values = c.arg(0, Float, 0);
   const Scalars exponents = c.arg(1, Int, values.size());
   ScalarList results;
   for (size_t i = 0; i < values.size(); ++i) {
      Value exponent = exponents[i];
      if (b.size_of(exponent) == 64)
         exponent = b.imin(b.imax(exponent, b.imm(INT16_MIN, 64)), b.imm(INT16_MAX, 64));
      results.push_back(b.ldexp(values[i], b.i2i(exponent, 32)));
   }
   c.define(results);
}

void read_bit_search(Context& c, Op op)
{
   Builder& b = c.builder();
   c.keep_precision();
   ScalarList results;
   for (const Value value : c.arg(0, Int, 0))
      results.push_back(b.i2i(b.alu(op, value), c.result_type(Int).bit_size));
   c.define(results);
}

void read_pack(Context& c, unsigned bits, bool is_signed)
{
   Builder& b = c.builder();
   c.keep_precision();
   const auto largest = static_cast<double>(bit_mask(bits - is_signed));
   Value word = b.imm(0);
   unsigned shift = 0;
   for (const Value value : c.arg(0, Float, 32 / bits, 32)) {
      const Real x{b, value};
      const Real bounded = is_signed ? x.clamp(-1, 1) : x.apply(Op::fsat);
      const Value rounded = b.fround_even(bounded * largest);
      const Value field =
         is_signed ? b.iand(b.f2i32(rounded), b.imm(bit_mask(bits))) : b.f2u32(rounded);
      word = b.ior(word, b.ishl(field, b.imm(shift)));
      shift += bits;
   }
   c.define(word);
}

void read_unpack(Context& c, unsigned bits, bool is_signed)
{
   Builder& b = c.builder();
   c.keep_precision();
   const auto largest = static_cast<double>(bit_mask(bits - is_signed));
   const Value word = c.arg(0, Int, 1, 32)[0];
   const Op extract = is_signed ? Op::ibitfield_extract : Op::ubitfield_extract;
   const Value width = b.imm(bits);
   ScalarList results;
   for (unsigned shift = 0; shift < 32; shift += bits) {
      const Value field = b.alu(extract, word, b.imm(shift), width);
      const Real number{b, is_signed ? b.i2f32(field) : b.u2f32(field)};
      // A constant gets the exact quotient, which the reciprocal may miss by an ulp.
      const std::optional<uint64_t> known = c.shader.as_constant(number);
      const Real x =
         known ? number.literal(nir::float_value(*known, 32) / largest) : number / largest;
      results.push_back(is_signed ? x.apply(Op::fmax, x.literal(-1)) : x);
   }
   define_floats(c, results);
}

void read_pack_half(Context& c)
{
   Builder& b = c.builder();
   c.keep_precision();
   const Scalars pair = c.arg(0, Float, 2, 32);
   const Value low = b.f2f16_rtne(pair[0]);
   c.define(b.pack_32_2x16(low, b.f2f16_rtne(pair[1])));
}

/// OpenGL's programs count on half denormals here, unless the result is relaxed. Vulkan lets this
/// conversion flush them like any other, and a shader that asks for flushing may count on that.
void read_unpack_half(Context& c)
{
   Builder& b = c.builder();
   const bool flushes = c.conventions == Conventions::Vulkan || b.flags.has(nir::Flag::Relaxed) ||
                        c.shader.info.must_flush_denormals;
   const Op widen = flushes ? Op::f2f32 : Op::unpack_half;
   c.keep_precision();
   ScalarList pair = repack(b, c.arg(0, Int, 1, 32), 16);
   for (Value& half : pair)
      half = b.alu(widen, half);
   define_floats(c, pair);
}

/// A float operand with the length and the size of operand 0.
Scalars like_first(Context& c, uint32_t i)
{
   const Scalars first = c.arg(0, Float, 0);
   return c.arg(i, Float, first.size(), c.shader[first[0]].bit_size);
}

Value length(Builder& b, Scalars v)
{
   return v.size() == 1 ? b.fabs(v[0]) : dot(b, v, v).sqrt();
}

/// Defines the result by a formula for component `i`.
template <typename Formula>
void define_each(Context& c, Formula formula)
{
   ScalarList results;
   for (size_t i = 0; i < like_first(c, 0).size(); ++i)
      results.push_back(formula(i));
   c.define(results);
}

void read_distance(Context& c)
{
   ScalarList difference(like_first(c, 0));
   const Scalars other = like_first(c, 1);
   for (size_t i = 0; i < other.size(); ++i)
      difference[i] = c.builder().fsub(difference[i], other[i]);
   c.define(length(c.builder(), difference));
}

void read_normalize(Context& c)
{
   const Scalars v = like_first(c, 0);
   if (v.size() == 1)
      return c.map(Float, Op::fsign);
   const Real scale = dot(c.builder(), v, v).apply(Op::frsq);
   define_each(c, [&](size_t i) { return scale * v[i]; });
}

void read_face_forward(Context& c)
{
   Builder& b = c.builder();
   const Scalars normal = like_first(c, 0);
   const Scalars incident = like_first(c, 1);
   const Value faces = dot(b, like_first(c, 2), incident) < 0.0;
   const Real sign{b, b.imm_float_like(normal[0], -1)};
   const Real factor = sign.unless(faces, sign.literal(1));
   define_each(c, [&](size_t i) { return factor * normal[i]; });
}

void read_reflect(Context& c)
{
   const Scalars incident = like_first(c, 0);
   const Scalars normal = like_first(c, 1);
   const Real scale = dot(c.builder(), normal, incident) * -2.0;
   define_each(c, [&](size_t i) { return scale * normal[i] + incident[i]; });
}

void read_refract(Context& c)
{
   Builder& b = c.builder();
   const Scalars incident = like_first(c, 0);
   const Scalars normal = like_first(c, 1);
   const Real eta{b, narrowed(b, b.f2f(c.scalar_arg(2, Float), 32), b.size_of(normal[0]))};
   const Real cosine = dot(b, normal, incident);
   const Real sine_squared = 1.0 - cosine * cosine;
   const Real k = 1.0 - eta * eta * sine_squared;
   const Real root = k.sqrt();
   const Real bend = eta * cosine + root;
   const Value is_trapped = k < 0.0;
   define_each(c, [&](size_t i) {
      const Real along = eta * incident[i];
      const Real refracted = along - bend * normal[i];
      return refracted.unless(is_trapped, k.literal(0));
   });
}

/// Of the columns and rows in two masks, by expansion along the first column. The builder shares
/// the minors that repeat.
Value determinant(Builder& b, const Matrix& m, unsigned columns, unsigned rows)
{
   const unsigned column = std::countr_zero(columns);
   if (std::has_single_bit(columns))
      return m.at(column, std::countr_zero(rows));
   Value sum;
   bool is_odd = false;
   for_each_bit(rows, [&](unsigned row) {
      const Value rest = determinant(b, m, columns ^ 1 << column, rows ^ 1 << row);
      const Value term = b.fmul(m.at(column, row), rest);
      sum = !sum ? term : is_odd ? b.fsub(sum, term) : b.fadd(sum, term);
      is_odd = !is_odd;
   });
   return sum;
}

void read_square_matrix_operation(Context& c, bool inverts)
{
   Builder& b = c.builder();
   const Matrix m = matrix_arg(c, 0);
   if (m.rows != m.columns || m.rows < 2)
      fail("%{} must be a square matrix", c.in[0]);
   const unsigned all = bit_mask(m.rows);
   const Value whole = determinant(b, m, all, all);
   if (!inverts)
      return c.define(whole);

   const Value scale = b.frcp(whole);
   ScalarList inverse;
   for (unsigned column = 0; column < m.columns; ++column) {
      for (unsigned row = 0; row < m.rows; ++row) {
         const Value term = b.fmul(determinant(b, m, all ^ 1 << row, all ^ 1 << column), scale);
         inverse.push_back((row + column) % 2 ? b.fneg(term) : term);
      }
   }
   c.define(inverse);
}

void read_interpolation(Context& c, uint32_t number)
{
   Builder& b = c.builder();
   const Type& type = c.result_type(Float);
   const Value input = deref_of(c, c.arg(0));
   if (c.shader.info.stage != Stage::Fragment || b[input].mode() != nir::Mode::Input ||
       c.pointee(*c.arg(0).type).shape != type.shape)
      fail("%{} must point to a fragment input of the result's type", c.in[0]);
   const nir::Shape shape{type.bit_size, type.num_scalars};
   if (number == GLSLstd450InterpolateAtCentroid)
      return c.define(b.interp_deref_at_centroid(shape, input));
   if (number == GLSLstd450InterpolateAtSample)
      return c.define(b.interp_deref_at_sample(shape, input, b.u2u(c.scalar_arg(1, Int), 32)));
   const Scalars offset = c.arg(1, Float, 2);
   const Value x = b.f2f(offset[0], 32);
   c.define(b.interp_deref_at_offset(shape, input, x, b.f2f(offset[1], 32)));
}

} // namespace

void read_glsl_std(Context& c, uint32_t number)
{
   Builder& b = c.builder();
   switch (number) {
   case GLSLstd450Round:
   case GLSLstd450RoundEven: return c.map(Float, Op::fround_even);
   case GLSLstd450Trunc: return c.map(Float, Op::ftrunc);
   case GLSLstd450FAbs: return c.map(Float, Op::fabs);
   case GLSLstd450SAbs: return c.map(Int, Op::iabs);
   case GLSLstd450FSign: return c.map(Float, Op::fsign);
   case GLSLstd450SSign: return c.map(Int, Op::isign);
   case GLSLstd450Floor: return c.map(Float, Op::ffloor);
   case GLSLstd450Ceil: return c.map(Float, Op::fceil);
   case GLSLstd450Fract: return c.map(Float, Op::ffract);

   case GLSLstd450Radians:
      return c.map(Float, [](Builder& b, Value x) { return (Real{b, x} * (pi / 180)).value; });
   case GLSLstd450Degrees:
      return c.map(Float, [](Builder& b, Value x) { return (Real{b, x} * (180 / pi)).value; });
   case GLSLstd450Sin: return c.map(Float, Op::fsin);
   case GLSLstd450Cos: return c.map(Float, Op::fcos);
   case GLSLstd450Tan: return c.map(Float, relaxable<tangent>);
   case GLSLstd450Asin: return c.map(Float, in_32_bits<arc_sine>);
   case GLSLstd450Acos: return c.map(Float, in_32_bits<arc_cosine>);
   case GLSLstd450Atan: return c.map(Float, in_32_bits<arc_tangent>);
   case GLSLstd450Atan2: return c.map(Float, arc_tangent_of_ratio);
   case GLSLstd450Sinh: return c.map(Float, in_32_bits<hyperbolic_sine>);
   case GLSLstd450Cosh: return c.map(Float, in_32_bits<hyperbolic_cosine>);
   case GLSLstd450Tanh: return c.map(Float, in_32_bits<hyperbolic_tangent>);
   case GLSLstd450Asinh: return c.map(Float, in_32_bits<area_sine>);
   case GLSLstd450Acosh: return c.map(Float, in_32_bits<area_cosine>);
   case GLSLstd450Atanh: return c.map(Float, in_32_bits<area_tangent>);

   case GLSLstd450Pow: return c.map(Float, Op::fpow);
   case GLSLstd450Exp: return c.map(Float, relaxable<exponential>);
   case GLSLstd450Log: return c.map(Float, relaxable<logarithm>);
   case GLSLstd450Exp2: return c.map(Float, Op::fexp2);
   case GLSLstd450Log2: return c.map(Float, Op::flog2);
   case GLSLstd450Sqrt: return c.map(Float, Op::fsqrt);
   case GLSLstd450InverseSqrt: return c.map(Float, Op::frsq);

   case GLSLstd450Determinant: return read_square_matrix_operation(c, false);
   case GLSLstd450MatrixInverse: return read_square_matrix_operation(c, true);
   case GLSLstd450Modf:
   case GLSLstd450ModfStruct: return read_modf(c, number == GLSLstd450ModfStruct);
   case GLSLstd450Frexp:
   case GLSLstd450FrexpStruct: return read_frexp(c, number == GLSLstd450FrexpStruct);
   case GLSLstd450Ldexp: return read_ldexp(c);

   case GLSLstd450NMin:
   case GLSLstd450FMin: return c.map(Float, Op::fmin);
   case GLSLstd450UMin: return c.map(Int, Op::umin);
   case GLSLstd450SMin: return c.map(Int, Op::imin);
   case GLSLstd450NMax:
   case GLSLstd450FMax: return c.map(Float, Op::fmax);
   case GLSLstd450UMax: return c.map(Int, Op::umax);
   case GLSLstd450SMax: return c.map(Int, Op::imax);
   case GLSLstd450NClamp:
   case GLSLstd450FClamp: return c.map(Float, clamp<Op::fmax, Op::fmin>);
   case GLSLstd450UClamp: return c.map(Int, clamp<Op::umax, Op::umin>);
   case GLSLstd450SClamp: return c.map(Int, clamp<Op::imax, Op::imin>);
   case GLSLstd450FMix: return c.map(Float, mix);
   case GLSLstd450Step: return c.map(Float, step);
   case GLSLstd450SmoothStep: return c.map(Float, smooth_step);
   case GLSLstd450Fma: return c.map(Float, multiply_add);

   case GLSLstd450PackSnorm4x8: return read_pack(c, 8, true);
   case GLSLstd450PackUnorm4x8: return read_pack(c, 8, false);
   case GLSLstd450PackSnorm2x16: return read_pack(c, 16, true);
   case GLSLstd450PackUnorm2x16: return read_pack(c, 16, false);
   case GLSLstd450PackHalf2x16: return read_pack_half(c);
   case GLSLstd450UnpackSnorm4x8: return read_unpack(c, 8, true);
   case GLSLstd450UnpackUnorm4x8: return read_unpack(c, 8, false);
   case GLSLstd450UnpackSnorm2x16: return read_unpack(c, 16, true);
   case GLSLstd450UnpackUnorm2x16: return read_unpack(c, 16, false);
   case GLSLstd450UnpackHalf2x16: return read_unpack_half(c);
   case GLSLstd450PackDouble2x32:
   case GLSLstd450UnpackDouble2x32: c.refuse("64-bit floats (fp64)");

   case GLSLstd450Length: return c.define(length(b, like_first(c, 0)));
   case GLSLstd450Distance: return read_distance(c);
   case GLSLstd450Cross: {
      const Scalars left = c.arg(0, Float, 3);
      return c.define(cross(b, left, like_first(c, 1)));
   }
   case GLSLstd450Normalize: return read_normalize(c);
   case GLSLstd450FaceForward: return read_face_forward(c);
   case GLSLstd450Reflect: return read_reflect(c);
   case GLSLstd450Refract: return read_refract(c);

   case GLSLstd450FindILsb: return read_bit_search(c, Op::find_lsb);
   case GLSLstd450FindSMsb: return read_bit_search(c, Op::ifind_msb);
   case GLSLstd450FindUMsb: return read_bit_search(c, Op::ufind_msb);
   case GLSLstd450InterpolateAtCentroid:
   case GLSLstd450InterpolateAtSample:
   case GLSLstd450InterpolateAtOffset: return read_interpolation(c, number);
   default: fail("GLSL.std.450 has no instruction {}", number);
   }
}

} // namespace halfpipe::spirv
