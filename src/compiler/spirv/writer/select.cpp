#include "compiler/spirv/writer/select.h"

#include "compiler/nir/analysis/use_counts.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/evaluate.h"
#include "util/bit_set.h"
#include "util/error.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <ranges>

namespace halfpipe::spirv {
namespace {

using enum spv::Op;
using enum Number;
using nir::BaseType;
using nir::Instr;
using nir::Op;
using nir::Value;

constexpr unsigned max_dot_terms = 4;

Operation core(spv::Op op, Number takes, Number gives)
{
   return {.op = op, .takes = takes, .gives = gives};
}

Operation core(spv::Op op, Number number)
{
   return core(op, number, number);
}

Operation glsl_std(uint32_t function, Number number)
{
   return {.op = OpExtInst, .function = function, .takes = number, .gives = number};
}

Operation on_booleans(Op op)
{
   switch (op) {
   case Op::inot: return core(OpLogicalNot, Bool);
   case Op::iand: return core(OpLogicalAnd, Bool);
   case Op::ior: return core(OpLogicalOr, Bool);
   case Op::ieq: return core(OpLogicalEqual, Bool);
   case Op::ine:
   case Op::ixor: return core(OpLogicalNotEqual, Bool);
   default: return core(OpSelect, Any);
   }
}

/// Signs are kept as a front end would have them, though SPIR-V would take either for most of
/// these. Drivers have got that wrong.
Operation on_numbers(Op op)
{
   switch (op) {
   case Op::fneg: return core(OpFNegate, Float);
   case Op::fadd: return core(OpFAdd, Float);
   case Op::fmul: return core(OpFMul, Float);
   case Op::frcp:
   case Op::fdiv: return core(OpFDiv, Float);
   case Op::fabs: return glsl_std(GLSLstd450FAbs, Float);
   case Op::fsat: return glsl_std(GLSLstd450FClamp, Float);
   case Op::fsign: return glsl_std(GLSLstd450FSign, Float);
   case Op::ffloor: return glsl_std(GLSLstd450Floor, Float);
   case Op::fceil: return glsl_std(GLSLstd450Ceil, Float);
   case Op::ftrunc: return glsl_std(GLSLstd450Trunc, Float);
   case Op::fround_even: return glsl_std(GLSLstd450RoundEven, Float);
   case Op::ffract: return glsl_std(GLSLstd450Fract, Float);
   case Op::fmin: return glsl_std(GLSLstd450FMin, Float);
   case Op::fmax: return glsl_std(GLSLstd450FMax, Float);
   case Op::frsq: return glsl_std(GLSLstd450InverseSqrt, Float);
   case Op::fsqrt: return glsl_std(GLSLstd450Sqrt, Float);
   case Op::fexp2: return glsl_std(GLSLstd450Exp2, Float);
   case Op::flog2: return glsl_std(GLSLstd450Log2, Float);
   case Op::fsin: return glsl_std(GLSLstd450Sin, Float);
   case Op::fcos: return glsl_std(GLSLstd450Cos, Float);
   case Op::fpow: return glsl_std(GLSLstd450Pow, Float);

   case Op::flt: return core(OpFOrdLessThan, Float, Bool);
   case Op::fge: return core(OpFOrdGreaterThanEqual, Float, Bool);
   case Op::feq: return core(OpFOrdEqual, Float, Bool);
   case Op::fneu: return core(OpFUnordNotEqual, Float, Bool);
   case Op::ilt: return core(OpSLessThan, Signed, Bool);
   case Op::ige: return core(OpSGreaterThanEqual, Signed, Bool);
   case Op::ult: return core(OpULessThan, Unsigned, Bool);
   case Op::uge: return core(OpUGreaterThanEqual, Unsigned, Bool);
   case Op::ieq: return core(OpIEqual, Integer, Bool);
   case Op::ine: return core(OpINotEqual, Integer, Bool);

   case Op::ineg: return core(OpSNegate, Integer);
   case Op::iadd: return core(OpIAdd, Integer);
   case Op::isub: return core(OpISub, Integer);
   case Op::imul: return core(OpIMul, Integer);
   case Op::udiv: return core(OpUDiv, Unsigned);
   case Op::umod: return core(OpUMod, Unsigned);
   case Op::idiv: return core(OpSDiv, Signed);
   case Op::irem: return core(OpSRem, Signed);
   case Op::imod: return core(OpSMod, Signed);
   case Op::iabs: return glsl_std(GLSLstd450SAbs, Signed);
   case Op::isign: return glsl_std(GLSLstd450SSign, Signed);
   case Op::imin: return glsl_std(GLSLstd450SMin, Signed);
   case Op::imax: return glsl_std(GLSLstd450SMax, Signed);
   case Op::umin: return glsl_std(GLSLstd450UMin, Unsigned);
   case Op::umax: return glsl_std(GLSLstd450UMax, Unsigned);

   case Op::inot: return core(OpNot, Integer);
   case Op::iand: return core(OpBitwiseAnd, Integer);
   case Op::ior: return core(OpBitwiseOr, Integer);
   case Op::ixor: return core(OpBitwiseXor, Integer);
   case Op::ishl: return core(OpShiftLeftLogical, Integer);
   case Op::ishr: return core(OpShiftRightArithmetic, Signed);
   case Op::ushr: return core(OpShiftRightLogical, Unsigned);
   case Op::bcsel: return core(OpSelect, Any);
   default: fail("internal error: SPIR-V has no operation for {}", nir::info(op).name);
   }
}

Number number_of(BaseType base)
{
   return base == BaseType::Float ? Float : base == BaseType::Int ? Signed : Unsigned;
}

/// None of the source's that names a rounding comes here, so each has the driver's.
Operation conversion(const nir::OpInfo& op)
{
   const Number from = number_of(op.sources[0].base);
   const Number to = number_of(op.result.base);
   if (op.sources[0].base == BaseType::Bool)
      return core(OpSelect, to == Float ? Float : Integer);
   if (from == Float)
      return core(to == Float    ? OpFConvert
                  : to == Signed ? OpConvertFToS
                                 : OpConvertFToU,
                  from, to);
   if (to == Float)
      return core(from == Signed ? OpConvertSToF : OpConvertUToF, from, to);
   return core(from == Signed ? OpSConvert : OpUConvert, from, from);
}

class Selector {
public:
   Selector(nir::Shader& shader, const Origins& origins)
      : shader_(shader), origins_(origins), uses_(nir::count_uses(shader)),
        needed_(shader.num_values()), sign_moved_(shader.num_values()),
        selection_(shader.num_values())
   {
   }

   /// Backwards, so that it is known of each value whether any user still needs it.
   Selection run() &&
   {
      const std::vector<nir::BlockId> blocks = nir::all_blocks(shader_);
      for (const nir::BlockId block : blocks) {
         for (const Value phi : shader_[block].phis)
            need(shader_[phi].sources());
         if (const nir::Construct* branch = nir::entered_if(shader_, block))
            need(std::array{branch->condition});
      }
      for (const nir::BlockId block : std::views::reverse(blocks)) {
         for (const Value value : std::views::reverse(shader_[block].instrs)) {
            if (is_arithmetic(shader_[value]) && needed_.contains(value.index))
               selection_[value] = select(value, shader_[value]);
            need(operands_of(shader_, selection_, value));
         }
      }
      selection_.resize(shader_.num_values());
      return std::move(selection_);
   }

private:
   void need(std::span<const Value> values)
   {
      for (const Value value : values) {
         if (shader_[value].block)
            needed_.insert(value.index);
      }
   }

   Value number(double value, unsigned bit_size)
   {
      return shader_.constant(nir::float_bits(value, bit_size), bit_size);
   }

   /// The instruction of `value`, if it has this opcode and `user` can take it over.
   const Instr* absorbable(const Instr& user, Value value, Op op) const
   {
      const Instr& instr = shader_[value];
      const bool is_as_precise =
         instr.flags.has(nir::Flag::Relaxed) == user.flags.has(nir::Flag::Relaxed);
      return instr.op == op && uses_[value] == 1 && instr.block == user.block && is_as_precise
                ? &instr
                : nullptr;
   }

   Operation select(Value value, const Instr& instr)
   {
      if (Operation combined = select_combined(value, instr))
         return combined;
      Operation operation = plain(instr);
      operation.operands = nir::Values(instr.sources());
      const unsigned size = instr.bit_size;
      if (instr.op == Op::frcp)
         operation.operands = {number(1, size), instr.source(0)};
      else if (instr.op == Op::fsat)
         operation.operands.append(std::array{number(0, size), number(1, size)});
      else if (instr.is(nir::Trait::Conversion) && operation.op == OpSelect)
         operation.operands.append(
            std::array{operation.gives == Float ? number(1, size) : shader_.constant(1, size),
                       shader_.constant(0, size)});
      return operation;
   }

   Operation plain(const Instr& instr) const
   {
      if (instr.op == Op::opaque_function) {
         const Carried& carried = origins_.instructions[instr.origin()];
         return carried.op == OpExtInst ? glsl_std(carried.operands[1].word, Float)
                                        : core(carried.op, Float);
      }
      if (instr.is(nir::Trait::Conversion))
         return conversion(instr.info());
      return shader_.operation_size(instr) == 1 ? on_booleans(instr.op) : on_numbers(instr.op);
   }

   Operation select_combined(Value value, const Instr& instr)
   {
      switch (instr.op) {
      case Op::fadd:
         if (Operation product = dot_product(instr))
            return product;
         return difference(instr);
      case Op::fmul: return sign_moved_.contains(value.index) ? without_sign(instr) : Operation{};
      case Op::inot: return unordered_comparison(instr);
      case Op::fmin: return float_clamp(instr);
      default: return {};
      }
   }

   /// Only a sum that the reader has flagged has no written order. It built the sum from the last
   /// term to the first.
   Operation dot_product(const Instr& root) const
   {
      nir::Values left;
      nir::Values right;
      const auto add_term = [&](Value term) {
         const Instr* product = absorbable(root, term, Op::fmul);
         if (product) {
            left.push_back(product->source(0));
            right.push_back(product->source(1));
         }
         return product != nullptr;
      };
      for (const Instr* sum = &root; sum && sum->flags.has(nir::Flag::Reassociate);
           sum = absorbable(root, sum->source(0), Op::fadd)) {
         if (left.size() == max_dot_terms - 1 || !add_term(sum->source(1)))
            break;
         if (add_term(sum->source(0))) {
            left.append(right);
            return {.op = OpDot, .takes = Float, .gives = Float, .operands = left};
         }
      }
      return {};
   }

   /// The rules move the sign of `a - b * c` onto a factor, and this moves it back.
   Operation difference(const Instr& sum)
   {
      for (const unsigned i : {1, 0}) {
         Value subtrahend = sum.source(i);
         const Instr* product = absorbable(sum, subtrahend, Op::fmul);
         if (shader_[subtrahend].op == Op::fneg)
            subtrahend = shader_[subtrahend].source(0);
         else if (product && without_sign(*product))
            sign_moved_.insert(subtrahend.index);
         else
            continue;
         return {OpFSub, 0, Float, Float, {sum.source(1 - i), subtrahend}};
      }
      return {};
   }

   Operation without_sign(const Instr& product) const
   {
      for (const unsigned i : {1, 0}) {
         if (const Instr& factor = shader_[product.source(i)]; factor.op == Op::fneg) {
            Operation operation{OpFMul, 0, Float, Float, nir::Values(product.sources())};
            operation.operands[i] = factor.source(0);
            return operation;
         }
      }
      return {};
   }

   Operation unordered_comparison(const Instr& negation) const
   {
      for (const auto& [op, opposite] :
           {std::pair(Op::flt, OpFUnordGreaterThanEqual), std::pair(Op::fge, OpFUnordLessThan)}) {
         if (const Instr* comparison = absorbable(negation, negation.source(0), op))
            return {opposite, 0, Float, Bool, nir::Values(comparison->sources())};
      }
      return {};
   }

   /// FClamp is undefined if its bounds cross, so they must be known.
   Operation float_clamp(const Instr& minimum) const
   {
      const Instr* maximum = absorbable(minimum, minimum.source(0), Op::fmax);
      const auto low = maximum ? shader_.as_constant(maximum->source(1)) : std::nullopt;
      const auto high = shader_.as_constant(minimum.source(1));
      if (!low || !high ||
          !(nir::float_value(*low, minimum.bit_size) <= nir::float_value(*high, minimum.bit_size)))
         return {};
      Operation clamp = glsl_std(GLSLstd450FClamp, Float);
      clamp.operands = {maximum->source(0), maximum->source(1), minimum.source(1)};
      return clamp;
   }

   nir::Shader& shader_;
   const Origins& origins_;
   const IdVector<Value, uint32_t> uses_;
   BitSet needed_;
   BitSet sign_moved_; ///< The products that are written without their sign, and subtracted.
   Selection selection_;
};

} // namespace

Selection select_operations(nir::Shader& shader, const Origins& origins)
{
   return Selector(shader, origins).run();
}

} // namespace halfpipe::spirv
