// Arithmetic, logic and conversions. A byte lives in a half register, zero-extended.

#include "adreno/compiler/select/selector.h"

#include <algorithm>

namespace halfpipe::adreno {
namespace {

using enum Opcode;
using isa::Condition;
using isa::Type;
using nir::BaseType;
using nir::Op;

/// The opcodes that are one instruction, with the sources in the same order.
std::optional<Opcode> direct_opcode(Op op, bool half)
{
   switch (op) {
   case Op::fsign: return sign_f;
   case Op::ffloor: return floor_f;
   case Op::fceil: return ceil_f;
   case Op::ftrunc: return trunc_f;
   case Op::fround_even: return rndne_f;
   case Op::fadd: return add_f;
   case Op::fmul: return mul_f;
   case Op::fmin: return min_f;
   case Op::fmax: return max_f;
   case Op::fmad: return half ? mad_f16 : mad_f32;
   case Op::frcp: return rcp;
   case Op::frsq: return half ? hrsq : rsq;
   case Op::fsqrt: return sqrt;
   case Op::fexp2: return half ? hexp2 : exp2;
   case Op::flog2: return half ? hlog2 : log2;
   case Op::fsin_adreno: return sin;
   case Op::fcos_adreno: return cos;
   case Op::isub: return sub_u;
   case Op::imul: return half ? std::optional(mul_s24) : std::nullopt;
   case Op::imul24: return mul_s24;
   case Op::umul24: return mul_u24;
   case Op::umul_low_adreno: return mull_u;
   case Op::imadsh_adreno: return madsh_m16;
   case Op::imin: return min_s;
   case Op::imax: return max_s;
   case Op::umin: return min_u;
   case Op::umax: return max_u;
   case Op::ishl: return shl_b;
   case Op::ishr: return ashr_b;
   case Op::ushr: return shr_b;
   case Op::bit_count: return half ? std::optional(cbits_b) : std::nullopt;
   case Op::bitfield_reverse: return half ? std::nullopt : std::optional(bfrev_b);
   case Op::uclz_adreno: return clz_b;
   case Op::iclz_adreno: return clz_s;
   default: return std::nullopt;
   }
}

struct Comparison {
   Opcode opcode;
   Condition condition;
};

std::optional<Comparison> comparison_of(Op op)
{
   switch (op) {
   case Op::flt: return Comparison{cmps_f, Condition::Lt};
   case Op::fge: return Comparison{cmps_f, Condition::Ge};
   case Op::feq: return Comparison{cmps_f, Condition::Eq};
   case Op::fneu: return Comparison{cmps_f, Condition::Ne};
   case Op::ilt: return Comparison{cmps_s, Condition::Lt};
   case Op::ige: return Comparison{cmps_s, Condition::Ge};
   case Op::ult: return Comparison{cmps_u, Condition::Lt};
   case Op::uge: return Comparison{cmps_u, Condition::Ge};
   case Op::ieq: return Comparison{cmps_s, Condition::Eq};
   case Op::ine: return Comparison{cmps_s, Condition::Ne};
   default: return std::nullopt;
   }
}

bool rounds_to_even(const nir::Instr& conversion)
{
   switch (conversion.op) {
   case Op::f2f16_rtne: return true;
   case Op::i2f16_rtz:
   case Op::u2f16_rtz:
   case Op::i2f32_rtz:
   case Op::u2f32_rtz: return false;
   default: return conversion.info().sources[0].base != BaseType::Float;
   }
}

} // namespace

Type machine_type(BaseType base, bool half)
{
   if (base == BaseType::Float)
      return half ? Type::F16 : Type::F32;
   if (base == BaseType::Int)
      return half ? Type::S16 : Type::S32;
   return half ? Type::U16 : Type::U32;
}

Source Selector::select_alu(const nir::Instr& instr)
{
   if (instr.is(nir::Trait::Conversion))
      return select_conversion(instr);
   const unsigned size = shader_.operation_size(instr);
   if (size == 8 && instr.op != Op::bcsel)
      refuse(instr);
   if (const std::optional<Source> fused = select_mask_and_shift(instr))
      return *fused;

   const Source a = source(instr, 0);
   const Source b = instr.num_sources > 1 ? source(instr, 1) : Source{};
   if (const std::optional<Opcode> opcode = direct_opcode(instr.op, a.half)) {
      return instr.num_sources == 1   ? e_.alu(*opcode, a)
             : instr.num_sources == 2 ? e_.alu(*opcode, a, b)
                                      : e_.alu(*opcode, a, b, source(instr, 2));
   }
   if (size == 1 && instr.op != Op::bcsel)
      return instr.op == Op::inot ? inverted(a) : select_logic(instr.op, a, b);
   if (const std::optional<Comparison> comparison = comparison_of(instr.op)) {
      const nir::Instr& left = shader_[instr.source(0)];
      if (instr.op == Op::ine && left.op == Op::load_preamble &&
          left.base_type() == BaseType::Bool && shader_.as_constant(instr.source(1)) == 0)
         return Source::constant(a.bits, true);
      return e_.compare(comparison->opcode, comparison->condition, a, b);
   }

   const auto with = [&](Source result, auto edit) {
      edit(e_.definition(result)->code);
      return result;
   };
   const auto saturating = [](isa::Instruction& code) { code.sat = true; };
   const auto halving = [](isa::Instruction& code) { code.ei = true; };
   const auto magnitude = [&](bool abs) {
      Draft draft(absneg_s);
      draft.defs = e_.new_vector(1, a.half);
      draft.sources[0] = {e_.in_register(a)};
      draft.code.src[0].abs = abs;
      draft.code.src[0].neg = !abs;
      e_.emit(draft);
      return e_.as_source(draft.defs[0]);
   };
   switch (instr.op) {
   case Op::fneg:
      // Two negations would cancel, and then nothing would flush a denormal.
      return negated(a.neg && shader_.info.must_flush_denormals
                        ? e_.as_source(e_.in_register(a)).multi_use()
                        : a);
   case Op::fabs: return absolute(a);
   case Op::fsat: return e_.saturate(a);
   case Op::ineg: return magnitude(false);
   case Op::iabs: return magnitude(true);
   case Op::iadd: return select_add(instr);
   case Op::iadd_sat:
   case Op::uadd_sat: return select_saturating_add(instr);
   case Op::udot_4x8:
   case Op::sudot_4x8:
   case Op::sdot_4x8: return select_dot_product(instr, source(instr, 2));
   case Op::isub_sat: return with(e_.alu(sub_s, a, b), saturating);
   case Op::usub_sat: return with(e_.alu(sub_u, a, b), saturating);
   case Op::ihadd: return with(e_.alu(add_s, a, b), halving);
   case Op::uhadd: return with(e_.alu(add_u, a, b), halving);
   case Op::inot: return e_.alu(not_b, a);
   case Op::iand: return select_bitwise(instr, and_b);
   case Op::ior: return select_bitwise(instr, or_b);
   case Op::ixor: return select_bitwise(instr, xor_b);
   case Op::bcsel: return select_select(instr);
   case Op::unpack_32_2x16_x: return e_.resize_integer(a, true);
   case Op::unpack_32_2x16_y: return e_.resize_integer(e_.alu(shr_b, a, 16), true);
   case Op::pack_32_2x16: {
      const Source low = e_.resize_integer(a, false);
      return e_.alu(shlg, Source::immediate(16), e_.resize_integer(b, false), low);
   }
   default: refuse(instr);
   }
}

Source Selector::select_add(const nir::Instr& instr)
{
   for (const unsigned i : {0, 1}) {
      const Source other = source(instr, 1 - i);
      const nir::Instr* product = single_use_def(instr.source(i), Op::imul24);
      if (product && product->block == current_) {
         const Source factor = source(*product, 1);
         return e_.alu(mad_s24, source(*product, 0), factor, other);
      }
      if (shader_[instr.source(i)].op == Op::ineg)
         return e_.alu(sub_u, other, source(shader_[instr.source(i)], 0).multi_use());
   }
   if (const std::optional<Source> sum = select_sum_of_three(instr))
      return *sum;
   const Source right = source(instr, 1);
   return e_.alu(add_u, source(instr, 0), right);
}

/// Despite its name, sad adds three integers. The second must be in a register.
std::optional<Source> Selector::select_sum_of_three(const nir::Instr& instr)
{
   for (const unsigned i : {0, 1}) {
      const nir::Instr* inner = single_use_def(instr.source(i), Op::iadd);
      if (!gpu_.has_sad || !inner || inner->block != current_)
         continue;
      // The inner sum may have become a multiply-add, which is as good.
      const Instr* selected = e_.definition(source(instr, i));
      if (!selected || selected->code.opcode != add_u || selected->code.ei || selected->code.sat)
         continue;
      std::array terms = {source(*inner, 0), source(*inner, 1), source(instr, 1 - i)};
      const auto in_register = std::ranges::find_if(terms, &Source::is_register);
      if (in_register == terms.end())
         continue;
      std::swap(terms[1], *in_register);
      return e_.alu(terms[1].half ? sad_s16 : sad_s32, terms[0], terms[1], terms[2]);
   }
   return std::nullopt;
}

Source Selector::select_bitwise(const nir::Instr& instr, Opcode opcode)
{
   if (const std::optional<Source> fused = select_shift_and_mask(instr, opcode))
      return *fused;

   // On these opcodes (neg) inverts the bits.
   std::array<const nir::Instr*, 2> negations{};
   std::array<Source, 2> operands;
   for (const unsigned i : {0, 1}) {
      negations[i] = single_use_def(instr.source(i), Op::inot);
      operands[i] = negations[i] ? source(*negations[i], 0) : source(instr, i);
   }
   const Source result = e_.alu(opcode, operands[0], operands[1]);
   for (const unsigned i : {0, 1})
      e_.definition(result)->code.src[i].neg = negations[i] != nullptr;
   return result;
}

std::optional<Source> Selector::select_shift_and_mask(const nir::Instr& instr, Opcode opcode)
{
   if (opcode == xor_b)
      return std::nullopt;
   const auto fits = [&](const Source& operand) {
      return operand.is_register() ||
             (operand.is_immediate() && operand.bits <= uint32_t(gpu_.max_cat3_immediate));
   };
   for (const unsigned i : {0, 1}) {
      const nir::Instr& inner = shader_[instr.source(i)];
      const bool is_or = opcode == or_b;
      const std::optional<Opcode> fused = inner.op == Op::ushr            ? is_or ? shrg : shrm
                                          : inner.op == Op::ishl          ? is_or ? shlg : shlm
                                          : inner.op == Op::iand && is_or ? std::optional(andg)
                                                                          : std::nullopt;
      if (!fused || uses_[instr.source(i)] != 1 || inner.block != current_)
         continue;
      const Source amount = source(inner, 1);
      const Source other = source(instr, 1 - i);
      if (source(inner, 0).is_register() && fits(amount) && fits(other))
         return e_.alu(*fused, amount, source(inner, 0), other);
   }
   return std::nullopt;
}

/// shlm and shrm mask after they shift, so the mask is shifted too.
std::optional<Source> Selector::select_mask_and_shift(const nir::Instr& instr)
{
   if (instr.op != Op::ishl && instr.op != Op::ushr)
      return std::nullopt;
   const nir::Instr* inner = single_use_def(instr.source(0), Op::iand);
   if (!inner || inner->block != current_ || !source(*inner, 0).is_register())
      return std::nullopt;
   const std::optional<uint64_t> mask = shader_.as_constant(inner->source(1));
   const std::optional<uint64_t> count = shader_.as_constant(instr.source(1));
   if (!mask || !count || *count >= instr.bit_size)
      return std::nullopt;
   const uint64_t shifted = instr.op == Op::ishl ? *mask << *count : *mask >> *count;
   if (shifted > uint64_t(gpu_.max_cat3_immediate))
      return std::nullopt;
   // The and may have taken in a shift of its own, which is as good.
   const Instr* selected = e_.definition(source(instr, 0));
   if (!selected || selected->code.opcode != and_b || selected->code.src[0].neg)
      return std::nullopt;
   const Source value = source(*inner, 0);
   return e_.alu(instr.op == Op::ishl ? shlm : shrm, Source::immediate(*count, value.half), value,
                 Source::immediate(shifted, value.half));
}

/// Logic on booleans, whose inversions stay modifiers. `a & !b` is an and.b with (neg) on b. That
/// inverts all bits of b, but only bit 0 of `a` can be set. De Morgan's laws reduce the other cases
/// with one inverted source to this one.
Source Selector::select_logic(Op op, Source a, Source b)
{
   const bool half = a.is_register() && (!a.single_use || !b.is_register()) ? a.half : b.half;
   a = e_.resize_boolean(a, half);
   b = e_.resize_boolean(b, half);
   const auto finish = [](Source result, bool invert) {
      return invert ? inverted(result) : result;
   };

   if (op != Op::iand && op != Op::ior)
      return finish(e_.alu(xor_b, a.plain(), b.plain()), a.inverted ^ b.inverted ^ (op == Op::ieq));
   if (a.inverted == b.inverted) {
      const Opcode opcode = (op == Op::iand) != a.inverted ? and_b : or_b;
      return finish(e_.alu(opcode, a.plain(), b.plain()), a.inverted);
   }
   if (a.inverted == (op == Op::iand))
      std::swap(a, b);
   const Source result = e_.alu(and_b, a.plain(), b.plain());
   e_.definition(result)->code.src[1].neg = true;
   return finish(result, op == Op::ior);
}

Source Selector::select_select(const nir::Instr& instr)
{
   Source if_true = source(instr, 1);
   Source if_false = source(instr, 2);
   if (instr.bit_size == 1) {
      if_true = e_.resize_boolean(if_true, true);
      if_false = e_.resize_boolean(if_false, true);
   }
   const bool half = if_true.half;

   // sel tests for zero itself.
   Source condition = source(instr, 0);
   const nir::Instr& test = shader_[instr.source(0)];
   if ((test.op == Op::ine || test.op == Op::ieq) && shader_.as_constant(test.source(1)) == 0 &&
       shader_[test.source(0)].bit_size == instr.bit_size && instr.bit_size > 1 &&
       source(test, 0).is_plain()) {
      condition = source(test, 0);
      condition.inverted = test.op == Op::ieq;
   } else {
      condition = e_.resize_boolean(condition, half);
   }
   if (condition.inverted)
      std::swap(if_true, if_false);

   // sel has no modifiers. If both sides have the same ones, they move to the use of the result.
   const bool common = if_true.neg == if_false.neg && if_true.abs == if_false.abs &&
                       if_true.inverted == if_false.inverted;
   Source result = e_.alu(half ? sel_b16 : sel_b32, common ? if_true.plain() : if_true,
                          condition.plain(), common ? if_false.plain() : if_false);
   result.neg = common && if_true.neg;
   result.abs = common && if_true.abs;
   result.inverted = common && if_true.inverted;
   return result;
}

Source Selector::select_conversion(const nir::Instr& instr)
{
   const BaseType from = instr.info().sources[0].base;
   const BaseType to = instr.info().result.base;
   const unsigned from_size = shader_[instr.source(0)].bit_size;
   const bool half = instr.bit_size < 32;
   Source value = source(instr, 0);

   if (from == BaseType::Bool && to != BaseType::Float) {
      value = e_.resize_boolean(value, half);
      return value.inverted ? e_.alu(xor_b, value.plain(), 1) : value;
   }
   if (from != BaseType::Float && to != BaseType::Float)
      return integer_to_integer(value, from_size, instr.bit_size, from == BaseType::Int);
   if (from == to && (from_size == instr.bit_size || !rounds_to_even(instr)))
      return e_.resize_float(value, half);

   if (from_size == 8)
      value = integer_to_integer(value, 8, 16, from == BaseType::Int);
   const bool even = to == BaseType::Float && from != BaseType::Bool && rounds_to_even(instr);
   value = e_.convert(value, machine_type(from, value.half), machine_type(to, half),
                      even ? isa::Round::Even : isa::Round::Default);
   return instr.bit_size == 8 ? integer_to_integer(value, 16, 8, false) : value;
}

Source Selector::integer_to_integer(Source value, unsigned from, unsigned to, bool is_signed)
{
   if (from == to)
      return value;
   if (to == 8)
      return e_.resize_integer(e_.alu(and_b, value, 0xff), true);
   if (from == 8 && is_signed)
      value = e_.alu(sub_s, e_.alu(xor_b, value, 0x80), 0x80);
   return e_.resize_integer(value, to == 16, is_signed);
}

} // namespace halfpipe::adreno
