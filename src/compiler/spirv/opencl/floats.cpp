// OpenCL.std's math, common and geometric functions. What is short is built here, and the rest is
// called from libclc. A half computes as a float and is rounded once.

#include "compiler/spirv/formulas.h"
#include "compiler/spirv/opencl/math_library.h"
#include "compiler/spirv/opencl/opencl.h"
#include "compiler/spirv/pointers.h"
#include "compiler/spirv/topics.h"
#include "util/bits.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <cmath>
#include <numbers>

namespace halfpipe::spirv {
namespace {

using namespace OpenCLLIB;
using enum Scalar;
using nir::BaseType;

ScalarList widened(Builder& b, Scalars values)
{
   ScalarList wide;
   for (const Value value : values)
      wide.push_back(b.f2f(value, 32));
   return wide;
}

void define_narrowed(Context& c, ScalarList results)
{
   const unsigned bit_size = c.result_type(Float).bit_size;
   for (Value& result : results)
      result = narrowed(c.builder(), result, bit_size);
   c.define(results);
}

std::string mangled(std::string_view name, std::string_view parameters)
{
   return fmt::format("_Z{}{}{}", name.size(), name, parameters);
}

/// `parameters` is as in a mangled name: f for a float, i for an integer, and at the end perhaps Pi
/// for an integer that the function gives through a pointer.
void map_library(Context& c, std::string_view name, std::string_view parameters,
                 BaseType base = BaseType::Float)
{
   Builder& b = c.builder();
   const bool gives_integer = parameters.ends_with("Pi");
   const uint32_t num_values = parameters.size() - (gives_integer ? 2 : 0);
   const uint32_t count = c.arg(0, Float, 0).size();
   ScalarList results;
   ScalarList integers;
   for (uint32_t component = 0; component < count; ++component) {
      nir::Values arguments;
      for (uint32_t i = 0; i < num_values; ++i) {
         arguments.push_back(parameters[i] == 'f' ? b.f2f(c.arg(i, Float, count)[component], 32)
                                                  : c.arg(i, Int, count, 32)[component]);
      }
      if (gives_integer)
         arguments.push_back(result_variable(c, BaseType::Uint, 1));
      results.append(c.math->call(c, mangled(name, parameters), arguments, 1, base));
      if (gives_integer)
         integers.append(b.load_deref(arguments.back()));
   }
   if (gives_integer)
      store_through_arg(c, num_values, integers);
   base == BaseType::Float ? define_narrowed(c, results) : c.define(results);
}

void read_sincos(Context& c)
{
   Builder& b = c.builder();
   ScalarList cosines;
   ScalarList sines;
   for (const Value x : c.arg(0, Float, 0)) {
      const std::array arguments{b.f2f(x, 32), result_variable(c, BaseType::Float, 1)};
      sines.append(c.math->call(c, mangled("sincos", "fPf"), arguments));
      cosines.push_back(narrowed(b, b.load_deref(arguments[1])[0], b.size_of(x)));
   }
   store_through_arg(c, 1, cosines);
   define_narrowed(c, sines);
}

/// A function of a whole vector, which libclc keeps from overflowing on the way.
void call_geometric(Context& c, std::string_view name, Scalars vector, unsigned count)
{
   const std::string parameters = vector.size() == 1 ? "f" : fmt::format("Dv{}_f", vector.size());
   define_narrowed(c, ScalarList(c.math->call(c, mangled(name, parameters), vector, count)));
}

ScalarList wide_arg(Context& c, uint32_t i, uint32_t count = 0)
{
   return widened(c.builder(), c.arg(i, Float, count));
}

void map_widened(Context& c, Value (*function)(Context&, Value))
{
   ScalarList values = wide_arg(c, 0);
   for (Value& value : values)
      value = function(c, value);
   define_narrowed(c, values);
}

void read_distance(Context& c)
{
   ScalarList difference = wide_arg(c, 0);
   const ScalarList other = wide_arg(c, 1, difference.size());
   for (uint32_t i = 0; i < other.size(); ++i)
      difference[i] = c.builder().fsub(difference[i], other[i]);
   call_geometric(c, "length", difference, 1);
}

void read_cross(Context& c)
{
   const Type& type = c.result_type(Float);
   if (type.num_scalars != 3 && type.num_scalars != 4)
      fail("the result must have 3 or 4 components");
   const Scalars left = c.scalars(c.arg(0, type));
   ScalarList product = cross(c.builder(), left, c.scalars(c.arg(1, type)));
   product.resize(type.num_scalars, c.builder().imm(0, type.bit_size));
   c.define(product);
}

void read_fast_normalize(Context& c)
{
   Builder& b = c.builder();
   ScalarList v = wide_arg(c, 0);
   const Real squared = dot(b, v, v);
   const Value is_zero = squared.equals(0);
   const Real scale = squared.apply(Op::frsq).unless(is_zero, squared.literal(1));
   for (Value& component : v)
      component = scale * component;
   define_narrowed(c, v);
}

void read_fract(Context& c)
{
   Builder& b = c.builder();
   ScalarList fractions;
   ScalarList floors;
   for (const Value value : c.arg(0, Float, 0)) {
      const Real x{b, value};
      floors.push_back(b.ffloor(x));
      const Value below_one = x.literal(b.size_of(x) == 16 ? 1 - 0x1p-11 : 1 - 0x1p-24);
      const Real fraction = (x - floors.back()).apply(Op::fmin, below_one);
      const Value is_endless = is_infinite(b, x);
      const Value is_whole = b.ior(x.equals(0), is_endless);
      const Real finite = fraction.unless(is_whole, copy_sign(b, x.literal(0), x));
      fractions.push_back(finite.unless(is_nan(b, x), x));
   }
   store_through_arg(c, 1, floors);
   c.define(fractions);
}

void read_nan(Context& c)
{
   const Type& type = c.result_type(Float);
   c.define(
      ScalarList(type.num_scalars, c.builder().imm(bit_mask(type.bit_size - 1), type.bit_size)));
}

Value round_away(Builder& b, Value value)
{
   const Real x{b, value};
   const Real whole = x.apply(Op::ftrunc);
   const Value reaches_half = b.fge((x - whole).abs(), x.literal(0.5));
   return whole.unless(reaches_half, whole + copy_sign(b, x.literal(1), x));
}

Value positive_difference(Builder& b, Value x, Value y)
{
   const Real difference = Real{b, x} - y;
   return difference.unless(b.fge(y, x), difference.literal(0));
}

template <Op choose>
Value by_magnitude(Builder& b, Value x, Value y)
{
   const Value first = b.fabs(choose == Op::fmax ? x : y);
   const Value second = b.fabs(choose == Op::fmax ? y : x);
   const Real tied = Real{b, x}.apply(choose, y);
   return tied.unless(b.flt(second, first), x).unless(b.flt(first, second), y);
}

/// On the bits, so that denormals count as numbers.
Value next_after(Builder& b, Value x, Value y)
{
   const uint64_t sign = uint64_t{1} << (b.size_of(x) - 1);
   const auto in_order = [&](Value bits) {
      const Value magnitude = b.iand(bits, b.imm_like(x, sign - 1));
      const Value is_negative = b.ilt(bits, b.imm_like(x, 0));
      return b.bcsel(is_negative, b.ineg(magnitude), magnitude);
   };
   const Value from = in_order(x);
   const Value to = in_order(y);
   const Value one = b.imm_like(x, 1);
   const Value goes_up = b.ilt(from, to);
   const Value next = b.iabs(b.iadd(from, b.bcsel(goes_up, one, b.ineg(one))));
   const Value side = b.bcsel(b.ieq(from, b.imm_like(x, 0)), y, x);
   const Real moved{b, copy_sign(b, next, side)};
   const Real ordered = moved.unless(b.ieq(from, to), y);
   return ordered.unless(is_nan(b, y), y).unless(is_nan(b, x), x);
}

/// The hardware's 16-bit form is a few ulp off.
Value reciprocal_root(Builder& b, Value x)
{
   return narrowed(b, b.frsq(b.f2f(x, 32)), b.size_of(x));
}

Value multiply_add(Builder& b, Value x, Value y, Value z)
{
   return b.fadd(b.fmul(x, y), z);
}

Value mix(Builder& b, Value x, Value y, Value weight)
{
   return multiply_add(b, b.fsub(y, x), weight, x);
}

Value step(Builder& b, Value edge, Value value)
{
   const Real x{b, value};
   const Value is_below = x < edge;
   return x.literal(1).unless(is_below, x.literal(0));
}

Value native_exp10(Builder& b, Value x)
{
   return b.fexp2(Real{b, x} * (std::numbers::ln10 / std::numbers::ln2));
}

Value native_log10(Builder& b, Value x)
{
   return Real{b, b.flog2(x)} * (std::numbers::ln2 / std::numbers::ln10);
}

/// The hardware's exp2 of a float is far more accurate than a half needs.
bool read_half_exponential(Context& c, Entrypoints number)
{
   if ((number != Exp && number != Exp2 && number != Exp10) || c.result_type(Float).bit_size != 16)
      return false;
   const double log2_of_base = std::log2(number == Exp ? std::numbers::e : number == Exp2 ? 2 : 10);
   ScalarList values = wide_arg(c, 0);
   for (Value& value : values)
      value = c.builder().fexp2(Real{c.builder(), value} * log2_of_base);
   define_narrowed(c, values);
   return true;
}

/// Those that GLSL.std.450 has too, with a meaning and an accuracy that will do.
std::optional<GLSLstd450> as_in_glsl(Entrypoints number)
{
   switch (number) {
   case Ceil: return GLSLstd450Ceil;
   case Floor: return GLSLstd450Floor;
   case Trunc: return GLSLstd450Trunc;
   case Rint: return GLSLstd450RoundEven;
   case Fabs: return GLSLstd450FAbs;
   case Sign: return GLSLstd450FSign;
   case Fmax:
   case FMax_common: return GLSLstd450FMax;
   case Fmin:
   case FMin_common: return GLSLstd450FMin;
   case FClamp: return GLSLstd450FClamp;
   case Modf: return GLSLstd450Modf;
   case Ldexp: return GLSLstd450Ldexp;
   case Degrees: return GLSLstd450Degrees;
   case Radians: return GLSLstd450Radians;
   case Smoothstep: return GLSLstd450SmoothStep;
   case Fast_length: return GLSLstd450Length;
   case Fast_distance: return GLSLstd450Distance;
   case Native_cos: return GLSLstd450Cos;
   case Native_sin: return GLSLstd450Sin;
   case Native_tan: return GLSLstd450Tan;
   case Half_exp:
   case Native_exp: return GLSLstd450Exp;
   case Half_exp2:
   case Native_exp2: return GLSLstd450Exp2;
   case Native_log: return GLSLstd450Log;
   case Native_log2: return GLSLstd450Log2;
   case Native_powr: return GLSLstd450Pow;
   case Half_sqrt:
   case Native_sqrt: return GLSLstd450Sqrt;
   case Half_rsqrt:
   case Native_rsqrt: return GLSLstd450InverseSqrt;
   default: return std::nullopt;
   }
}

/// The parameters of a function that is called component by component, or nothing.
std::string_view library_parameters(Entrypoints number)
{
   // clang-format off
   switch (number) {
   case Acos: case Acosh: case Acospi: case Asin: case Asinh: case Asinpi: case Atan: case Atanh:
   case Atanpi: case Cbrt: case Cos: case Cosh: case Cospi:  case Erf: case Exp: case Exp2:
   case Exp10: case Expm1: case Lgamma: case Log: case Log2: case Log10: case Log1p: case Logb:
   case Sin: case Sinh: case Sinpi: case Tan: case Tanh: case Tanpi:
   // The hardware's absolute error is too much for these near their zeros.
   case Half_cos: case Half_sin: case Half_tan: case Half_log: case Half_log2: case Half_log10:
      return "f";
   case Atan2: case Atan2pi: case Fmod: case Hypot: case Pow: case Powr: case Half_powr:
   case Remainder: return "ff";
   case Pown: case Rootn: return "fi";
   case Frexp: case Lgamma_r: return "fPi";
   case Remquo: return "ffPi";
   default: return {};
   }
   // clang-format on
}

bool read_shared(Context& c, Entrypoints number)
{
   if (const std::optional<GLSLstd450> same = as_in_glsl(number)) {
      read_glsl_std(c, *same);
      return true;
   }
   const std::string_view parameters = library_parameters(number);
   if (parameters.empty())
      return false;
   const std::string name = name_of(number);
   map_library(c, name.substr(name.starts_with("half_") ? 5 : 0), parameters);
   return true;
}

} // namespace

bool read_opencl_float(Context& c, Entrypoints number)
{
   switch (number) {
   case Copysign: c.map(Float, copy_sign); break;
   case Fdim: c.map(Float, positive_difference); break;
   case Fma: c.map(Float, Op::ffma); break;
   case Mad: c.map(Float, multiply_add); break;
   case Maxmag: c.map(Float, by_magnitude<Op::fmax>); break;
   case Minmag: c.map(Float, by_magnitude<Op::fmin>); break;
   case Nextafter: c.map(Float, next_after); break;
   case Round: c.map(Float, round_away); break;
   case Sqrt: read_kernel_root(c); break;
   case Rsqrt: c.map(Float, reciprocal_root); break;
   case Mix: c.map(Float, mix); break;
   case Step: c.map(Float, step); break;
   case Half_divide:
   case Native_divide: c.map(Float, Op::fdiv); break;
   case Half_recip:
   case Native_recip: c.map(Float, Op::frcp); break;
   case Half_exp10:
   case Native_exp10: c.map(Float, native_exp10); break;
   case Native_log10: c.map(Float, native_log10); break;
   case Erfc: map_widened(c, complementary_error); break;
   case Tgamma: map_widened(c, gamma); break;
   case Fract: read_fract(c); break;
   case Nan: read_nan(c); break;
   case Ilogb: map_library(c, "ilogb", "f", BaseType::Uint); break;
   case Sincos: read_sincos(c); break;
   case Cross: read_cross(c); break;
   case Distance: read_distance(c); break;
   case Length: call_geometric(c, "length", wide_arg(c, 0), 1); break;
   case Normalize: {
      const size_t length = c.arg(0, Float, 0).size();
      call_geometric(c, "normalize", wide_arg(c, 0), length);
      break;
   }
   case Fast_normalize: read_fast_normalize(c); break;
   default: return read_half_exponential(c, number) || read_shared(c, number);
   }
   return true;
}

} // namespace halfpipe::spirv
