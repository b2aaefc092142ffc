#include "compiler/nir/precision/roles.h"

#include "compiler/nir/tex.h"
#include "compiler/nir/varyings.h"

#include <bit>

namespace halfpipe::nir {
namespace {

using enum NumberKind;

NumberKind kind_of(BaseType type)
{
   return type == BaseType::Float ? Float : type == BaseType::Bool ? Unknown : Integer;
}

Behaviour fixed_alu(const Instr& alu)
{
   return {Role::Fixed, kind_of(alu.info().result.base), kind_of(alu.info().sources[0].base)};
}

/// A 16-bit shift takes its count modulo 16.
Behaviour shift(const Shader& shader, const Instr& alu, NumberKind kind)
{
   const bool count_fits = shader.as_constant(alu.source(1)).value_or(16) < 16;
   return count_fits ? Behaviour{Role::Arithmetic, kind, kind, true} : fixed_alu(alu);
}

Behaviour of_conversion(const Shader& shader, const Instr& alu)
{
   const unsigned from = shader[alu.source(0)].bit_size;
   const auto only_if = [&](bool applies, Behaviour behaviour) {
      return applies ? behaviour : fixed_alu(alu);
   };
   // The pass replaces a narrowing with one that may narrow. preserve_mediump forbids that for one
   // that must.
   const bool moves = from == 32 && (alu.is(Trait::MayNarrow) || !shader.options.preserve_mediump);
   switch (alu.op) {
   case Op::f2f32: return only_if(from == 16, {Role::Widening, Float});
   case Op::i2i32: return only_if(from == 16, {Role::Widening, Int});
   case Op::u2u32: return only_if(from == 16, {Role::Widening, Uint});
   case Op::f2fmp:
   case Op::f2f16: return only_if(moves, {Role::Narrowing, Unknown, Float});
   case Op::i2imp:
   case Op::i2i16:
   case Op::u2u16: return only_if(moves, {Role::Narrowing, Unknown, Integer});
   case Op::i2f32: return {Role::EitherWidth, Float, Int};
   case Op::u2f32: return {Role::EitherWidth, Float, Uint};
   case Op::b2f32: return {Role::EitherWidth, Float};
   case Op::f2i32: return {Role::EitherWidth, Int, Float};
   case Op::f2u32: return {Role::EitherWidth, Uint, Float};
   case Op::b2i32: return {Role::EitherWidth, Int};
   default: return fixed_alu(alu);
   }
}

Behaviour of_alu(const Shader& shader, const Instr& alu)
{
   if (alu.is(Trait::Conversion))
      return of_conversion(shader, alu);
   if (alu.op == Op::unpack_half)
      return {Role::EitherWidth, Float};
   if (shader.operation_size(alu) != 32)
      return fixed_alu(alu);
   if (alu.is(Trait::Transcendental))
      return {Role::Arithmetic, Float, Float};

   switch (alu.op) {
   case Op::fneg:
   case Op::fabs: return {Role::Modifier, Float, Float};
   case Op::fadd:
   case Op::fmul:
   case Op::fmad: return {Role::Arithmetic, Float, Float, true};
   case Op::ffma:
   case Op::ffract:
   case Op::fdiv:
   case Op::fpow: return {Role::Arithmetic, Float, Float};
   case Op::fsign:
   case Op::ffloor:
   case Op::fceil:
   case Op::ftrunc:
   case Op::fround_even: return {Role::Exact, Float, Float};
   case Op::flt:
   case Op::fge:
   case Op::feq:
   case Op::fneu: return {Role::Exact, Unknown, Float};
   case Op::fmin:
   case Op::fmax:
   case Op::fsat: return {Role::Selection, Float, Float};
   case Op::bcsel: return {Role::Copy};

   case Op::iadd:
   case Op::isub:
   case Op::ineg:
   case Op::inot:
   case Op::iand:
   case Op::ior:
   case Op::ixor: return {Role::Arithmetic, Integer, Integer, true};
   case Op::imul:
   case Op::imul24:
   case Op::umul24: return {Role::Arithmetic, Integer, Integer};
   case Op::iabs:
   case Op::imin:
   case Op::imax: return {Role::Arithmetic, Int, Int, true};
   case Op::umin:
   case Op::umax: return {Role::Arithmetic, Uint, Uint, true};
   case Op::ishl: return shift(shader, alu, Integer);
   case Op::ishr: return shift(shader, alu, Int);
   case Op::ushr: return shift(shader, alu, Uint);
   case Op::ilt:
   case Op::ige: return {Role::Arithmetic, Unknown, Int};
   case Op::ult:
   case Op::uge: return {Role::Arithmetic, Unknown, Uint};
   case Op::ieq:
   case Op::ine: return {Role::Arithmetic, Unknown, Integer};
   default: return fixed_alu(alu);
   }
}

/// The texture unit clamps an integer result where a conversion would wrap, so that stays wide.
NumberKind texel_kind(const Instr& instr)
{
   return instr.base_type() == BaseType::Float ? Float : Integer;
}

/// The coordinates stay wide if there are offsets or gradients, which would have to narrow with
/// them. Offsets are integers, and gradients are too small for 16 bits.
Behaviour of_sample(const Instr& instr)
{
   const Tex tex = Tex::unpack(instr);
   if (tex.offset[0] || tex.ddx[0])
      return {Role::EitherWidth, texel_kind(instr)};
   return {Role::Sample, texel_kind(instr),
           tex.op == Op::txf || tex.op == Op::txf_ms ? Int : Float};
}

/// For a load or a store of a variable that has not been lowered.
bool moves_floats(const Shader& shader, const Instr& access, Mode mode)
{
   const Instr& deref = shader[access.source(0)];
   const Type& type = shader.types[deref.type()];
   const VariableId variable = shader.root_variable(access.source(0));
   return deref.mode() == mode && type.base == BaseType::Float && type.bit_size == 32 && variable &&
          shader.variables[variable].interface.location;
}

} // namespace

bool is_interpolated_input(const Shader& shader, const Instr& instr)
{
   if (instr.op != Op::load_deref)
      return instr.op == Op::load_interpolated_input;
   return input_source(shader.info.stage) == InputSource::Varyings &&
          moves_floats(shader, instr, Mode::Input);
}

Behaviour behaviour_of(const Shader& shader, const Instr& instr)
{
   if (instr.is_alu())
      return of_alu(shader, instr);

   switch (instr.op) {
   case Op::phi: return {instr.bit_size == 32 ? Role::Copy : Role::Fixed};
   case Op::load_deref:
   case Op::load_interpolated_input:
      return is_interpolated_input(shader, instr) ? Behaviour{Role::EitherWidth, Float}
                                                  : Behaviour{};
   case Op::opaque_function:
      return {instr.bit_size == 32 ? Role::Arithmetic : Role::Fixed, Float, Float};
   case Op::opaque_fetch:
   case Op::opaque_sample:
   case Op::opaque_load:
      return instr.base_type() == BaseType::Float ? Behaviour{Role::EitherWidth, Float}
                                                  : Behaviour{};
   case Op::image_load: return {Role::EitherWidth, texel_kind(instr)};
   case Op::tex:
   case Op::txb:
   case Op::txl:
   case Op::txd:
   case Op::tg4:
   case Op::txf:
   case Op::txf_ms: return of_sample(instr);
   case Op::store_output:
      if (output_target(shader.info.stage) == OutputTarget::Attachments &&
          instr.output() == OutputKind::Generic && instr.slot() / 4 < max_color_attachments)
         return {Role::Colour, Unknown, kind_of(instr.base_type())};
      return {};
   case Op::store_deref:
      if (output_target(shader.info.stage) == OutputTarget::Attachments &&
          moves_floats(shader, instr, Mode::Output))
         return {Role::Colour, Unknown, Float};
      return {};
   default: return {};
   }
}

bool has_declared_sizes(const Shader& shader, const Instr& instr)
{
   const Instr& whole = instr.op == Op::extract ? shader[instr.source(0)] : instr;
   return whole.op == Op::load_deref || whole.op == Op::store_deref ||
          (whole.is(Trait::Opaque) && whole.op != Op::opaque_function);
}

unsigned first_operand(const Instr& instr)
{
   constexpr uint32_t texture_and_sampler = 3;
   return instr.is(Trait::Texture) ? std::popcount(instr.operand_mask() & texture_and_sampler) : 0;
}

Op narrow_opcode(Op op)
{
   switch (op) {
   case Op::imul24:
   case Op::umul24: return Op::imul;
   case Op::i2f32: return Op::i2fmp;
   case Op::u2f32: return Op::u2fmp;
   case Op::f2i32: return Op::f2imp;
   case Op::f2u32: return Op::f2ump;
   case Op::b2f32: return Op::b2f16;
   case Op::b2i32: return Op::b2i16;
   default: return op;
   }
}

} // namespace halfpipe::nir
