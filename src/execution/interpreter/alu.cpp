// Arithmetic. It uses the same evaluator as the constant folder.

#include "compiler/nir/arithmetic.h"
#include "compiler/nir/evaluate.h"
#include "execution/interpreter/steps.h"
#include "execution/interpreter/wave.h"

namespace halfpipe::interp {

using namespace nir;

namespace {

using Sources = std::array<Scalar, OpInfo::max_alu_sources>;

/// Which bits of the result are undefined, given that some source has an undefined bit. Operations
/// that only move or mask bits are tracked bit by bit, so that a word can be packed from one
/// defined and one undefined half. Any other result is wholly undefined.
uint64_t undefined_bits(const Instr& alu, unsigned size, const Sources& sources)
{
   const auto [a, b, c, d] = sources;
   const auto moved = [&](uint64_t second) {
      const uint64_t words[OpInfo::max_alu_sources] = {a.undefined, second};
      return evaluate(alu.op, size, words, {});
   };
   const auto zeros = [](Scalar x) { return ~x.bits & ~x.undefined; };
   const auto ones = [](Scalar x) { return x.bits & ~x.undefined; };

   switch (alu.op) {
   case Op::bcsel: return a.undefined ? all_bits : a.bits ? b.undefined : c.undefined;
   case Op::iand: return (a.undefined | b.undefined) & ~zeros(a) & ~zeros(b);
   case Op::ior: return (a.undefined | b.undefined) & ~ones(a) & ~ones(b);
   case Op::inot:
   case Op::ixor: return a.undefined | b.undefined;
   case Op::ishl:
   case Op::ishr:
   case Op::ushr: return b.undefined ? all_bits : moved(b.bits);
   case Op::pack_32_2x16:
   case Op::pack_64_2x32:
   case Op::unpack_32_2x16_x:
   case Op::unpack_32_2x16_y:
   case Op::unpack_64_2x32_x:
   case Op::unpack_64_2x32_y: return moved(b.undefined);
   default: break;
   }
   const OpInfo& info = alu.info();
   const auto is_integer = [](AluType type) { return type.base <= BaseType::Int; };
   const bool resizes =
      alu.is(Trait::Conversion) && is_integer(info.sources[0]) && is_integer(info.result);
   return resizes ? moved(0) : all_bits;
}

bool divides_integers(Op op)
{
   return op == Op::udiv || op == Op::umod || op == Op::idiv || op == Op::irem || op == Op::imod;
}

void undefine_division_by_zero(Wave& wave, const Step& step)
{
   for_each_invocation(wave.active, [&](unsigned invocation) {
      if (wave.registers.bits(step.sources[1], invocation) == 0)
         wave.registers.set_undefined(step.result, invocation, bit_mask(step.instr->bit_size));
   });
}

void evaluate_rows(Wave& wave, const Step& step)
{
   const unsigned first = lowest_invocation(wave.active);
   const unsigned count = device::highest_invocation(wave.active) + 1 - first;
   const uint64_t* sources[OpInfo::max_alu_sources] = {};
   for (unsigned i = 0; i < step.sources.size(); ++i)
      sources[i] = wave.registers.row(step.sources[i]) + first;

   const InvocationMask preserved = wave.preserved(step.result);
   uint64_t* row = wave.registers.row_for_write(step.result, preserved);
   device::PerInvocation<uint64_t> spare;
   evaluate_lanes(step.instr->op, step.detail, sources, (preserved ? spare.data() : row) + first,
                  count, wave.context.float_mode);
   for_each_invocation(preserved ? wave.active : 0,
                       [&](unsigned invocation) { row[invocation] = spare[invocation]; });
}

double round_to_integer(double value, ConversionRounding rounding)
{
   switch (rounding) {
   case ConversionRounding::NearestEven: return std::nearbyint(value);
   case ConversionRounding::Up: return std::ceil(value);
   case ConversionRounding::Down: return std::floor(value);
   default: return value;
   }
}

uint64_t convert(const Instr& instr, uint64_t bits, unsigned from_size, FloatMode mode)
{
   const unsigned size = instr.bit_size;
   const BaseType to = instr.base_type();
   const auto rounding = [&](Rounding by_default) {
      constexpr Rounding named[] = {Rounding::NearestEven, Rounding::TowardZero, Rounding::Up,
                                    Rounding::Down};
      const auto index = static_cast<unsigned>(instr.rounding());
      return index ? named[index - 1] : by_default;
   };

   if (instr.source_type() == BaseType::Float) {
      const double value = read_float(bits, from_size, mode);
      if (to == BaseType::Float)
         return write_float(value, size, rounding(mode.narrowing), mode);
      const double whole = round_to_integer(value, instr.rounding());
      return to == BaseType::Int ? float_to_signed(whole, size) : float_to_unsigned(whole, size);
   }
   const Int128 value =
      instr.source_type() == BaseType::Int ? Int128{sign_extend(bits, from_size)} : Int128{bits};
   if (to == BaseType::Float) {
      const Rounding way = rounding(mode.int_to_float);
      return write_float(integer_to_double(value, size, way), size, way, mode);
   }
   if (!instr.saturate())
      return value;
   return to == BaseType::Int ? saturate_signed(value, size)
                              : std::clamp<Int128>(value, 0, bit_mask(size));
}

} // namespace

void execute_alu(Wave& wave, const Step& step)
{
   RegisterFile& registers = wave.registers;
   uint64_t words[OpInfo::max_alu_sources] = {};
   bool uniform = true;
   for (unsigned i = 0; uniform && i < step.sources.size(); ++i) {
      uniform = registers.is_uniform(step.sources[i]);
      words[i] = registers.bits(step.sources[i], 0);
   }
   if (uniform) {
      wave.write(step.result,
                 {evaluate(step.instr->op, step.detail, words, wave.context.float_mode)});
   } else {
      evaluate_rows(wave, step);
   }

   for_each_invocation(wave.undefined_sources(step), [&](unsigned invocation) {
      Sources sources;
      for (unsigned i = 0; i < step.sources.size(); ++i)
         sources[i] = registers.read(step.sources[i], invocation);
      const uint64_t bits = undefined_bits(*step.instr, step.detail, sources);
      registers.set_undefined(step.result, invocation, bits & bit_mask(step.instr->bit_size));
   });
   if (divides_integers(step.instr->op))
      undefine_division_by_zero(wave, step);
}

void execute_pointer_sum(Wave& wave, const Step& step)
{
   RegisterFile& registers = wave.registers;
   const uint64_t stride = registers.bits(step.sources[2], 0);
   const auto sum = [&](unsigned invocation) {
      return registers.bits(step.sources[0], invocation) +
             sign_extend(registers.bits(step.sources[1], invocation), step.detail) * stride;
   };
   if (wave.has_uniform_sources(step))
      return wave.write(step.result, {sum(0)});

   uint64_t* row = registers.row_for_write(step.result, wave.preserved(step.result));
   for_each_invocation(wave.active,
                       [&](unsigned invocation) { row[invocation] = sum(invocation); });
   for_each_invocation(wave.undefined_sources(step), [&](unsigned invocation) {
      registers.set_undefined(step.result, invocation, all_bits);
   });
}

void execute_conversion(Wave& wave, const Step& step)
{
   const unsigned from_size = wave.context.shader[step.instr->source(0)].bit_size;
   wave.write_each(step, wave.has_uniform_sources(step), [&](unsigned invocation, Scalar* result) {
      const Scalar source = wave.registers.read(step.sources[0], invocation);
      *result = Scalar::of(convert(*step.instr, source.bits, from_size, wave.context.float_mode),
                           source.undefined);
   });
}

} // namespace halfpipe::interp
