// Changes of width. Many ALU instructions can write a result of the other width, or a predicate, at
// no cost. So a conversion folds into the definition where it can, and a cov is the last resort.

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

/// Whether it can write the low half of a full result. mad.s24 has only full results.
bool truncates(Opcode opcode)
{
   return extending(opcode, false) || extending(opcode, true) || opcode == mull_u ||
          opcode == mul_s24 || opcode == mul_u24;
}

bool has_half_sources(const Function& function, const Instr& instr)
{
   if (instr.code.opcode == bary_f)
      return false;
   return instr.source_length[0] ? function.is_half(function.uses(instr)[0])
                                 : instr.code.src[0].half;
}

} // namespace

Source Emitter::with_result_width(const Source& source, bool half)
{
   Source result = source;
   function[source.value()].reg_class = class_of(half);
   result.half = half;
   return result;
}

Source Emitter::resize_float(Source source, bool half)
{
   if (source.half == half)
      return source;
   const Instr* def = source.single_use ? definition(source) : nullptr;
   if (def && converts_float_result(def->code.opcode, half) &&
       has_half_sources(function, *def) == source.half)
      return with_result_width(source, half);

   // Rounding toward zero is symmetric, so the modifiers can move to the use of the result.
   Source result = half ? convert(source.plain(), Type::F32, Type::F16)
                        : convert(source.plain(), Type::F16, Type::F32);
   result.neg = source.neg;
   result.abs = source.abs;
   return result;
}

/// Repeats the value's definition, in the same block, with a result of the other width. If the
/// original is left unused, dead code elimination removes it.
Value Emitter::at_other_width(Value value)
{
   if (!other_width_.at_or_grow(value)) {
      const ValueInfo original = function[value];
      const Value copy = other_width_[value] =
         function.add_value(class_of(original.reg_class != RegClass::Half));
      function[original.block].instrs.push_back(function.clone(original.def, copy, original.block));
   }
   return other_width_[value];
}

/// The low half of an integer whose definition must stay as it is.
Source Emitter::narrowed(const Source& source)
{
   const Instr* def = source.is_plain() ? definition(source) : nullptr;
   if (!def || function[source.value()].block != block_ || function.address(*def))
      return convert(source, Type::U32, Type::U16);
   const bool widens = def->code.opcode == cov && def->source_length[0] &&
                       (def->code.src_type == Type::U16 || def->code.src_type == Type::S16) &&
                       def->code.type != Type::F32;
   if (widens)
      return as_source(function.uses(*def)[0]).multi_use();
   if (truncates(def->code.opcode) && !def->code.sat && !def->code.ei)
      return as_source(at_other_width(source.value())).multi_use();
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

   Instr* def = source.single_use && source.is_plain() ? definition(source) : nullptr;
   if (def && !def->code.sat && !def->code.ei && has_half_sources(function, *def) == source.half) {
      const std::optional<Opcode> opcode = !half ? extending(def->code.opcode, is_signed)
                                           : truncates(def->code.opcode)
                                              ? std::optional(def->code.opcode)
                                              : std::nullopt;
      if (opcode) {
         def->code.opcode = *opcode;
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

   const Instr* def = definition(source);
   const bool any_width = def && def->info().writes_predicate;
   if (any_width && source.single_use)
      return with_result_width(source, half);

   Source result = source.multi_use();
   result.half = half;
   if (any_width && !function.address(*def)) {
      result.bits = at_other_width(source.value()).index;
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
   const Value value = function.add_value(RegClass::Fixed, isa::reg::p0 + number);
   const Instr* def = definition(condition);
   // The comparison is repeated here, with a predicate as its result. If it has other uses in an
   // earlier block, that would keep two sources live in place of one result, so the result is
   // tested.
   const bool repeatable =
      def && def->info().writes_predicate && !function.address(*def) &&
      (condition.single_use || def->num_uses <= 1 || function[condition.value()].block == block_);
   Source test = condition.plain();
   if (!repeatable)
      test = compare(cmps_u, isa::Condition::Ne, test, Source::immediate(0, test.half));
   function[block_].instrs.push_back(function.clone(function[test.value()].def, value, block_));
   return {value, condition.inverted};
}

} // namespace halfpipe::adreno
