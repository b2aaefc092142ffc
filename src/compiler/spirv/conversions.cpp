#include "compiler/spirv/formulas.h"
#include "compiler/spirv/pointers.h"
#include "compiler/spirv/topics.h"

namespace halfpipe::spirv {
namespace {

using enum spv::Op;
using nir::BaseType;
using nir::ConversionRounding;

Scalar scalar_of(BaseType base)
{
   return base == BaseType::Float ? Scalar::Float : Scalar::Int;
}

/// The builder folds only plain opcodes, which round in two of the four ways.
Value rounded_constant(Context& c, Value value, BaseType from, const Type& to,
                       ConversionRounding rounding)
{
   // By the source's type, the result's size and the rounding.
   constexpr Op ops[3][2][2] = {
      {{Op::u2f16_rtne, Op::u2f16_rtz}, {Op::u2f32_rtne, Op::u2f32_rtz}},
      {{Op::i2f16_rtne, Op::i2f16_rtz}, {Op::i2f32_rtne, Op::i2f32_rtz}},
      {{Op::f2f16_rtne, Op::f2f16_rtz}, {Op::f2f32_rtne, Op::f2f32_rtz}},
   };
   if (to.scalar != Scalar::Float || rounding > ConversionRounding::TowardZero)
      unsupported("a constant cannot be converted with this rounding or with saturation");
   const bool toward_zero = rounding == ConversionRounding::TowardZero;
   return c.builder().alu(ops[static_cast<unsigned>(from)][to.bit_size == 32][toward_zero], value);
}

void read_numeric(Context& c, BaseType from, BaseType to, bool saturates = false)
{
   Builder& b = c.builder();
   const Type& type = c.result_type(scalar_of(to));
   const Decorations decorations = decorations_of(c.module, c.in.result_id());
   saturates |= decorations.saturates && to != BaseType::Float;
   ConversionRounding rounding = decorations.rounding;
   // Vulkan would let a conversion to half truncate, but authors expect what other GPUs do.
   const bool to_even = c.module.is_kernel() || type.bit_size == 16;
   if (rounding == ConversionRounding::Undefined && to == BaseType::Float && to_even)
      rounding = ConversionRounding::NearestEven;

   const bool is_plain = !saturates && rounding == ConversionRounding::Undefined;
   ScalarList results;
   for (const Value value : c.arg(0, scalar_of(from), type.num_scalars)) {
      if (is_plain)
         results.push_back(b.convert(value, from, {to, type.bit_size}));
      else if (c.in_constant())
         results.push_back(rounded_constant(c, value, from, type, rounding));
      else
         results.push_back(
            b.convert_alu_types(type.bit_size, value, {from, to, rounding, saturates}));
   }
   c.define(results);
}

void read_quantize(Context& c)
{
   c.keep_precision();
   c.arg(0, Scalar::Float, 0, 32);
   const Without exact(c.builder(), nir::float_freedoms);
   c.map(Scalar::Float, Op::fquantize2f16);
}

bool is_address(const Context& c, const Type& type)
{
   return type.kind == Type::Kind::Pointer && is_physical(c, type);
}

void require_address(const Context& c, const Type& type)
{
   if (!is_address(c, type))
      fail("type %{} is not a physical pointer", type.id);
}

bool has_bits(const Context& c, const Type& type)
{
   return is_address(c, type) || (type.is_scalar_or_vector() && type.scalar != Scalar::Bool);
}

void read_pointer_as_integer(Context& c)
{
   require_address(c, *c.arg(0).type);
   const Value address = c.scalars(c.arg(0))[0];
   c.define(c.builder().u2u(address, c.result_type(Scalar::Int).bit_size));
}

void read_integer_as_pointer(Context& c)
{
   require_address(c, c.result_type());
   c.define(c.builder().u2u(c.scalar_arg(0, Scalar::Int), 64));
}

void read_bitcast(Context& c)
{
   const Type& to = c.result_type();
   const Operand& operand = c.arg(0);
   const Type& from = *operand.type;
   if (!has_bits(c, from) || !has_bits(c, to) ||
       from.num_scalars * from.bit_size != to.num_scalars * to.bit_size)
      fail("type %{} does not have the bits of type %{}", from.id, to.id);
   c.define(repack(c.builder(), c.scalars(operand), to.bit_size), Operand::Form::Plain,
            operand.access);
}

} // namespace

void read_conversion(Context& c)
{
   using enum BaseType;
   switch (c.in.op()) {
   case OpConvertFToU: return read_numeric(c, Float, Uint);
   case OpConvertFToS: return read_numeric(c, Float, Int);
   case OpConvertSToF: return read_numeric(c, Int, Float);
   case OpConvertUToF: return read_numeric(c, Uint, Float);
   case OpUConvert: return read_numeric(c, Uint, Uint);
   case OpSConvert: return read_numeric(c, Int, Int);
   case OpFConvert: return read_numeric(c, Float, Float);
   case OpSatConvertSToU: return read_numeric(c, Int, Uint, true);
   case OpSatConvertUToS: return read_numeric(c, Uint, Int, true);
   case OpQuantizeToF16: return read_quantize(c);
   // An event's address is passed as a generic pointer. Using one is refused.
   case OpPtrCastToGeneric:
   case OpBitcast: return read_bitcast(c);
   case OpConvertPtrToU: return read_pointer_as_integer(c);
   case OpConvertUToPtr: return read_integer_as_pointer(c);
   default: c.refuse_opcode();
   }
}

} // namespace halfpipe::spirv
