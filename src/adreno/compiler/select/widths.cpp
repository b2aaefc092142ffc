// Changes of width. Many ALU instructions can write a result of the other width, or a predicate,
// for nothing, so a cov is the last resort.

#include "adreno/compiler/select/emitter.h"
#include "util/bits.h"

namespace halfpipe::adreno {
namespace {

using enum Opcode;
using isa::Type;

bool converts_float_result(Opcode opcode, bool to_half)
{
   return opcode == add_f || opcode == mul_f || (to_half && opcode == bary_f) ||
          opcode == (to_half ? mad_f32 : mad_f16);
}

/// The opcode that computes the same half result and extends it as asked, if there is one.
std::optional<Opcode> extending(Opcode opcode, bool is_signed)
{
   switch (opcode) {
   case add_u:
   case add_s: return is_signed ? add_s : add_u;
   case sub_u:
   case sub_s: return is_signed ? sub_s : sub_u;
   case min_s:
   case max_s:
   case absneg_s: return is_signed ? std::optional(opcode) : std::nullopt;
   case min_u:
   case max_u:
   case and_b:
   case or_b:
   case xor_b:
   case not_b:
   case shl_b:
   case shr_b:
   case ashr_b: return is_signed ? std::nullopt : std::optional(opcode);
   case cmps_f:
   case cmps_s:
   case cmps_u: return opcode;
   default: return std::nullopt;
   }
}

/// Whether it can write the low half of a full result. mad.s24 cannot (erratum 10).
bool truncates(Opcode opcode)
{
   return extending(opcode, false) || extending(opcode, true) || opcode == mull_u ||
          opcode == mul_s24 || opcode == mul_u24;
}

bool has_half_sources(const Function& function, const Instr& instr)
{
   if (instr.code.opcode == bary_f)
      return false;
   return instr.run_length[0] ? function.is_half(function.uses(instr)[0]) : instr.code.src[0].half;
}

} // namespace

Source Emitter::with_result_width(const Source& source, bool half)
{
   Source result = source;
   function[source.value()].file = file_of(half);
   result.half = half;
   return result;
}

Source Emitter::resize_float(Source source, bool half)
{
   if (source.half == half)
      return source;
   const Instr* made = source.exclusive ? producer(source) : nullptr;
   if (made && converts_float_result(made->code.opcode, half) &&
       has_half_sources(function, *made) == source.half)
      return with_result_width(source, half);

   // Rounding toward zero is symmetric, so the modifiers can wait for the next reader.
   Source result = half ? convert(source.plain(), Type::F32, Type::F16)
                        : convert(source.plain(), Type::F16, Type::F32);
   result.neg = source.neg;
   result.abs = source.abs;
   return result;
}

/// The instruction that makes a value, made again beside it for the other width. If nothing reads
/// the first, it is dropped later.
Value Emitter::twin(Value value)
{
   if (!other_width_.at_or_grow(value)) {
      const ValueInfo original = function[value];
      const Value made = other_width_[value] =
         function.add_value(file_of(original.file != File::Half));
      function[original.block].instrs.push_back(function.clone(original.def, made, original.block));
   }
   return other_width_[value];
}

/// The low half of an integer that others may read too.
Source Emitter::narrowed(const Source& source)
{
   const Instr* made = source.is_plain() ? producer(source) : nullptr;
   if (!made || function[source.value()].block != block_ || function.address(*made))
      return convert(source, Type::U32, Type::U16);
   const bool widens = made->code.opcode == cov && made->run_length[0] &&
                       (made->code.src_type == Type::U16 || made->code.src_type == Type::S16) &&
                       made->code.type != Type::F32;
   if (widens)
      return fresh(function.uses(*made)[0]).shared_out();
   if (truncates(made->code.opcode) && !made->code.sat && !made->code.ei)
      return fresh(twin(source.value())).shared_out();
   return convert(source, Type::U32, Type::U16);
}

Source Emitter::resize_integer(Source source, bool half, bool is_signed)
{
   if (source.half == half)
      return source;
   if (source.is_immediate())
      return Source::immediate(is_signed && !half ? sign_extend(source.bits, 16) : source.bits,
                               half);
   if (half && source.kind == Source::Kind::Const && source.is_plain())
      return Source::constant(source.bits, true);

   Instr* made = source.exclusive && source.is_plain() ? producer(source) : nullptr;
   if (made && !made->code.sat && !made->code.ei &&
       has_half_sources(function, *made) == source.half) {
      const std::optional<Opcode> opcode = !half ? extending(made->code.opcode, is_signed)
                                           : truncates(made->code.opcode)
                                              ? std::optional(made->code.opcode)
                                              : std::nullopt;
      if (opcode) {
         made->code.opcode = *opcode;
         return with_result_width(source, half);
      }
   }
   if (half)
      return narrowed(source);
   return is_signed ? convert(source, Type::S16, Type::S32) : convert(source, Type::U16, Type::U32);
}

Source Emitter::resize_boolean(Source source, bool half)
{
   if (source.half == half)
      return source;
   if (!source.is_register()) {
      source.half = half; // A boolean in the constant file fills its word.
      return source;
   }

   const Instr* made = producer(source);
   const bool any_width = made && made->info().writes_predicate;
   if (any_width && source.exclusive)
      return with_result_width(source, half);

   Source result = source.shared_out();
   result.half = half;
   if (any_width && !function.address(*made)) {
      result.bits = twin(source.value()).index;
      return result;
   }

   Value converted = other_width_.at_or_grow(source.value());
   if (!converted || function[converted].block != block_) {
      converted = (half ? convert(source.plain(), Type::U32, Type::U16)
                        : convert(source.plain(), Type::U16, Type::U32))
                     .value();
      other_width_[source.value()] = converted;
   }
   result.bits = converted.index;
   return result;
}

Predicate Emitter::predicate(Source condition, int number)
{
   const Value value = function.add_value(File::Fixed, isa::reg::p0 + number);
   const Instr* made = producer(condition);
   // Comparing again far from the first time would keep both sources alive until here.
   const bool repeatable =
      made && made->info().writes_predicate && !function.address(*made) &&
      (condition.exclusive || made->num_uses <= 1 || function[condition.value()].block == block_);
   Source test = condition.plain();
   if (!repeatable)
      test = compare(cmps_u, isa::Condition::Ne, test, Source::immediate(0, test.half));
   function[block_].instrs.push_back(function.clone(function[test.value()].def, value, block_));
   return {value, condition.inverted};
}

} // namespace halfpipe::adreno
