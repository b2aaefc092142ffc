// The two functions for which libclc misses OpenCL's 16 ulp. The polynomials interpolate at
// Chebyshev's nodes, with a relative error below 1e-7.

#include "compiler/spirv/formulas.h"
#include "compiler/spirv/opencl/math_library.h"
#include "compiler/spirv/opencl/opencl.h"

#include <limits>

namespace halfpipe::spirv {

/// libclc rounds x squared, and the exponential magnifies that. Here it is split into an exact
/// square and a small rest.
Value complementary_error(Context& c, Value value)
{
   constexpr uint32_t upper_twelve_bits = 0xfffff000;

   Builder& b = c.builder();
   const auto call = [&](const char* name, Value x) {
      return Real{b, c.math->call(c, name, {&x, 1})[0]};
   };
   const nir::ConstructId branch = b.push_if(Real{b, value} > 2.0);
   // Past 10.1 the result is 0.
   const Real x = Real{b, value}.apply(Op::fmin, b.imm_float(10.25));
   const Real upper{b, b.iand(x, b.imm(upper_twelve_bits))};
   const Real inverse = x.rcp();
   const Real scaled =
      inverse *
      polynomial(inverse * inverse, {0.564189531, -0.282084776, 0.422448978, -1.03366685,
                                     3.20361973, -9.87773843, 24.1626912, -37.9079777, 27.3753368});
   const Real rest = upper - x;
   const Real small = scaled * call("_Z3expf", rest * (upper + x));
   const Value tail = small * call("_Z3expf", -upper * upper);
   b.push_else(branch);
   const Value middle = call("_Z4erfcf", value);
   b.pop(branch);
   return b.phi(tail, middle);
}

/// libclc takes the exponential of lgamma. Here the recurrence leads from 1 + f, with f within a
/// half of 0, to x. Its factors are exact.
Value gamma(Context& c, Value value)
{
   Builder& b = c.builder();
   const Real x{b, value};
   const Real nearest = x.apply(Op::fround_even);
   const Value is_small = nearest.equals(0);
   const Real f = (x - nearest).unless(is_small, x);
   const Real near_one =
      polynomial(f, {1, 0.577215696, -0.655878089, -0.04200429, 0.166539544, -0.042174007,
                     -0.00963540808, 0.00709369824, -0.00109341669})
         .rcp();

   // Beyond these the product has overflowed.
   const Real n = nearest.clamp(-48, 40);
   const Value rises = n > 0.0;
   const Real down = -n;
   const Real steps = down.unless(rises, n - 1.0);
   const Real direction = x.literal(-1).unless(rises, x.literal(1));
   const Real first = f.unless(rises, near_one);

   const nir::ConstructId loop = b.push_loop();
   const Real product{b, b.loop_phi(first)};
   const Real k{b, b.loop_phi(x.literal(1))};
   b.break_if(steps < k, loop);
   b.set_next(product, product * (direction * k + f));
   b.set_next(k, k + 1.0);
   b.pop(loop);

   const Real result = Real{b, divide_accurately(b, near_one, product)}.unless(rises, product);
   const Value is_whole = f.equals(0);
   const Value is_pole = b.iand(is_whole, x < 0.0);
   const Real finite = result.unless(is_pole, x.literal(std::numeric_limits<double>::quiet_NaN()));
   return finite.unless(x.equals(std::numeric_limits<double>::infinity()), x);
}

} // namespace halfpipe::spirv
