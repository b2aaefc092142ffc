// OpenCL.std's integer functions.

#include "compiler/spirv/opencl/opencl.h"
#include "compiler/spirv/topics.h"
#include "util/bits.h"

#include <spirv/unified1/GLSL.std.450.h>

namespace halfpipe::spirv {
namespace {

using namespace OpenCLLIB;
using enum Scalar;

template <Op max, Op min>
Value absolute_difference(Builder& b, Value x, Value y)
{
   const Value larger = b.alu(max, x, y);
   return b.isub(larger, b.alu(min, x, y));
}

template <Op shift_right>
Value rounded_average(Builder& b, Value x, Value y)
{
   const Value either = b.ior(x, y);
   return b.isub(either, b.alu(shift_right, b.ixor(x, y), b.imm_like(x, 1)));
}

template <Op multiply>
Value multiply_add(Builder& b, Value x, Value y, Value z)
{
   return b.iadd(b.alu(multiply, x, y), z);
}

Value leading_zeros(Builder& b, Value x)
{
   return b.isub(b.imm_like(x, b.size_of(x) - 1), b.ufind_msb(x));
}

Value trailing_zeros(Builder& b, Value x)
{
   const Value lowest = b.find_lsb(x);
   return b.umin(lowest, b.imm_like(x, b.size_of(x)));
}

Value rotate(Builder& b, Value x, Value count)
{
   const Value left = b.ishl(x, count);
   return b.ior(left, b.ushr(x, b.ineg(count)));
}

Value unsigned_mad_sat(Builder& b, Value x, Value y, Value z)
{
   const Value sum = b.uadd_sat(b.imul(x, y), z);
   const Value high = b.umul_high(x, y);
   const Value fits = b.ieq(high, b.imm_like(x, 0));
   return b.bcsel(fits, sum, b.imm_like(x, ~uint64_t{0}));
}

/// The sum in twice the width fits if its upper half only repeats the sign.
Value signed_mad_sat(Builder& b, Value x, Value y, Value z)
{
   const auto size = static_cast<uint8_t>(b.size_of(x));
   const auto sign_of = [&](Value value) { return b.ishr(value, b.imm_like(x, size - 1)); };
   const Value low = b.iadd(b.imul(x, y), z);
   const Value carry = b.convert(b.ult(low, z), nir::BaseType::Bool, {nir::BaseType::Uint, size});
   const Value upper = b.imul_high(x, y);
   const Value high = b.iadd(b.iadd(upper, sign_of(z)), carry);
   const Value sign = sign_of(high);
   const Value limit = b.ixor(sign, b.imm_like(x, bit_mask(size - 1)));
   return b.bcsel(b.ieq(high, sign_of(low)), low, limit);
}

Value upsample(Builder& b, Value high, Value low)
{
   const unsigned size = b.size_of(low);
   if (size == 64)
      fail("there are no 128-bit integers");
   const Value wide = b.u2u(high, 2 * size);
   const Value shifted = b.ishl(wide, b.imm_like(wide, size));
   return b.ior(shifted, b.u2u(low, 2 * size));
}

} // namespace

bool read_opencl_integer(Context& c, Entrypoints number)
{
   if (number >= SMad24 && number <= UMul24)
      c.arg(0, Int, 0, 32);
   switch (number) {
   case SAbs: c.map(Int, Op::iabs); break;
   case UAbs: c.define(c.arg(0, Int, 0)); break;
   case SAbs_diff: c.map(Int, absolute_difference<Op::imax, Op::imin>); break;
   case UAbs_diff: c.map(Int, absolute_difference<Op::umax, Op::umin>); break;
   case SAdd_sat: c.map(Int, Op::iadd_sat); break;
   case UAdd_sat: c.map(Int, Op::uadd_sat); break;
   case SSub_sat: c.map(Int, Op::isub_sat); break;
   case USub_sat: c.map(Int, Op::usub_sat); break;
   case SHadd: c.map(Int, Op::ihadd); break;
   case UHadd: c.map(Int, Op::uhadd); break;
   case SRhadd: c.map(Int, rounded_average<Op::ishr>); break;
   case URhadd: c.map(Int, rounded_average<Op::ushr>); break;
   case SClamp: read_glsl_std(c, GLSLstd450SClamp); break;
   case UClamp: read_glsl_std(c, GLSLstd450UClamp); break;
   case SMax: c.map(Int, Op::imax); break;
   case UMax: c.map(Int, Op::umax); break;
   case SMin: c.map(Int, Op::imin); break;
   case UMin: c.map(Int, Op::umin); break;
   case Clz: c.map(Int, leading_zeros); break;
   case Ctz: c.map(Int, trailing_zeros); break;
   case Popcount: c.map(Int, Op::bit_count); break;
   case Rotate: c.map(Int, rotate); break;
   case SMul_hi: c.map(Int, Op::imul_high); break;
   case UMul_hi: c.map(Int, Op::umul_high); break;
   case SMad_hi: c.map(Int, multiply_add<Op::imul_high>); break;
   case UMad_hi: c.map(Int, multiply_add<Op::umul_high>); break;
   case SMad_sat: c.map(Int, signed_mad_sat); break;
   case UMad_sat: c.map(Int, unsigned_mad_sat); break;
   case SMul24: c.map(Int, Op::imul24); break;
   case UMul24: c.map(Int, Op::umul24); break;
   case SMad24: c.map(Int, multiply_add<Op::imul24>); break;
   case UMad24: c.map(Int, multiply_add<Op::umul24>); break;
   case S_Upsample:
   case U_Upsample: c.map(Int, upsample); break;
   default: return false;
   }
   return true;
}

} // namespace halfpipe::spirv
