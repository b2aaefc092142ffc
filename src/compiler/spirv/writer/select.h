// Instruction selection: the SPIR-V operation that computes each of the IR's ALU values, as a
// scalar. One operation may stand for several instructions, as OpFSub does for fadd(a, fneg(b)).

#pragma once

#include "compiler/nir/shader.h"
#include "compiler/spirv/origins.h"

namespace halfpipe::spirv {

/// What SPIR-V asks of a value whose size is all that the IR knows.
enum class Number : uint8_t {
   Bool,
   Float,
   Signed,
   Unsigned,
   Integer, ///< Either sign, but the same for the operands and the result.
   Any,     ///< Any type, but the same for the operands and the result.
};

struct Operation {
   spv::Op op = spv::Op::OpNop;
   uint32_t function = 0; ///< Of GLSL.std.450, for an OpExtInst.
   /// Of its operands, but for the condition of a select and the count of a shift.
   Number takes = Number::Any;
   Number gives = Number::Any;
   /// For an OpDot, the components of one vector and then those of the other.
   nir::Values operands;

   explicit operator bool() const { return op != spv::Op::OpNop; }
   bool is_condition(unsigned operand) const { return op == spv::Op::OpSelect && operand == 0; }
   bool is_shift_count(unsigned operand) const
   {
      return op >= spv::Op::OpShiftRightLogical && op <= spv::Op::OpShiftLeftLogical &&
             operand == 1;
   }
};

/// A value has no operation if it is not arithmetic, or if all its users have absorbed it.
using Selection = IdVector<nir::Value, Operation>;

/// It may add constants to the shader.
Selection select_operations(nir::Shader& shader, const Origins& origins);

inline bool is_arithmetic(const nir::Instr& instr)
{
   return instr.is_alu() || instr.op == nir::Op::opaque_function;
}

/// What the value's instruction reads, as it will be written.
inline std::span<const nir::Value> operands_of(const nir::Shader& shader,
                                               const Selection& selection, nir::Value value)
{
   return is_arithmetic(shader[value]) ? selection[value].operands : shader[value].sources();
}

} // namespace halfpipe::spirv
