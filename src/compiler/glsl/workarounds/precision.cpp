// In GLSL ES an operation has the highest precision of its operands. Only if none has any does it
// take the precision of what uses it. glslang 12 to 16 forget the operand's precision in a
// constructor with one argument, and so mark the constructor and all that follows as mediump:
//
//    uniform highp mat4 model;  mediump vec3 v;
//    normalize(mat3(model) * v)         all three operations are RelaxedPrecision; none may be
//
// So precisions are worked out again here, from the declarations, which glslang marks rightly. A
// mark is only ever taken off, which cannot make a result less exact.

#include "compiler/glsl/workarounds/workarounds.h"

#include <spirv/unified1/GLSL.std.450.h>

namespace halfpipe::glsl {
namespace {

using spirv::Topic;
using enum spv::Op;

constexpr spv::Decoration relaxed = spv::Decoration::RelaxedPrecision;

/// In rising order, so that an operation has the greatest of its operands'.
enum class Precision : uint8_t {
   Constant,
   None, ///< Made from bools, or from types of an explicit size.
   Relaxed,
   High,
};

/// The operands from `first` up to `end`.
struct OperandRange {
   uint32_t first = 0;
   uint32_t end = 0;
};

/// The operands that give an operation its precision.
OperandRange deciding_operands(Instruction in)
{
   switch (in.op()) {
   case OpCompositeExtract:
   case OpVectorExtractDynamic:
   case OpShiftLeftLogical:
   case OpShiftRightLogical:
   case OpShiftRightArithmetic:
   case OpBitFieldSExtract:
   case OpBitFieldUExtract: return {0, 1};
   case OpCompositeInsert:
   case OpVectorInsertDynamic:
   case OpVectorShuffle:
   case OpBitFieldInsert: return {0, 2};
   case OpSelect: return {1, 3};
   case OpExtInst: {
      const bool interpolates =
         in[1] == GLSLstd450InterpolateAtSample || in[1] == GLSLstd450InterpolateAtOffset;
      return {2, interpolates ? 3 : in.num_operands()};
   }
   default: return {0, spirv::info(in.op()).topic == Topic::Image ? 1 : in.num_operands()};
   }
}

/// The built-in functions whose result is declared mediump or lowp.
bool has_relaxed_result(Instruction in)
{
   if (in.op() != OpExtInst)
      return in.op() == OpBitCount;
   switch (in[1]) {
   case GLSLstd450UnpackHalf2x16:
   case GLSLstd450UnpackSnorm4x8:
   case GLSLstd450UnpackUnorm4x8:
   case GLSLstd450FindILsb:
   case GLSLstd450FindSMsb:
   case GLSLstd450FindUMsb: return true;
   default: return false;
   }
}

class Inference {
public:
   explicit Inference(Editor& module)
      : module_(module), precisions_(module.parsed().num_slots(), Precision::Constant)
   {
   }

   void run()
   {
      for (const Instruction in : module_.declarations()) {
         if (in.op() == OpVariable)
            precisions_[slot(in.result_id())] = declared({in.result_id()});
         else if (in.op() >= OpSpecConstantTrue && in.op() <= OpSpecConstantOp)
            precisions_[slot(in.result_id())] = Precision::None;
      }
      for (const Instruction in : module_.code()) {
         if (in.op() == OpStore)
            visit_store(in);
         else if (in.has_type())
            visit(in);
      }
   }

private:
   uint32_t slot(uint32_t id) const { return module_.parsed().slot(id); }
   bool is_marked(Target target) const { return module_.decoration(target, relaxed).has_value(); }

   Precision declared(Target target) const
   {
      return is_marked(target) ? Precision::Relaxed : Precision::High;
   }

   bool takes_precision(uint32_t type_id) const
   {
      const Instruction type = module_.definition(type_id);
      switch (type.op()) {
      case OpTypeBool: return false;
      case OpTypeInt:
      case OpTypeFloat: return type[0] == 32;
      case OpTypeVector:
      case OpTypeMatrix:
      case OpTypeArray: return takes_precision(type[0]);
      default: return true;
      }
   }

   /// Whether glslang made the variable to hold the value of `?:`, or to index a value.
   bool is_temporary(uint32_t pointer) const
   {
      const Instruction variable = module_.definition(pointer);
      return variable.op() == OpVariable &&
             variable.as<spv::StorageClass>(0) == spv::StorageClass::Function &&
             is_any_of(module_.name({pointer}), {"", "indexable"});
   }

   /// Whether `in` computes its result from operands that deciding_operands knows.
   bool is_operation(Instruction in) const
   {
      switch (spirv::info(in.op()).topic) {
      case Topic::Arithmetic: return in.op() < OpSDot; // Those from here on have a literal.
      case Topic::Bit:
      case Topic::Composite:
      case Topic::Conversion:
      case Topic::Derivative:
      case Topic::Relation: return true;
      case Topic::Image: return in.op() < OpImageQueryFormat;
      default: return in.op() == OpExtInst && module_.definition(in[0]).string(0) == "GLSL.std.450";
      }
   }

   /// That of the innermost struct member on the path of an access chain or an extraction, or else
   /// that of the whole.
   Precision of_part(Instruction in) const
   {
      const bool is_chain = in.op() == OpAccessChain;
      Precision precision = precisions_[slot(in[0])];
      uint32_t type = is_chain ? module_.pointee(module_.type_of(in[0])) : module_.type_of(in[0]);
      for (uint32_t i = 1; i < in.num_operands(); ++i) {
         const Instruction composite = module_.definition(type);
         const bool is_struct = composite.op() == OpTypeStruct;
         const uint32_t member = !is_struct ? 0 : is_chain ? module_.constant_value(in[i]) : in[i];
         // A ResType is no declaration: it holds the two results of a built-in function.
         if (is_struct && module_.name({type}) != "ResType")
            precision = declared({type, member});
         type = composite[member];
      }
      return precision;
   }

   Precision of_operation(Instruction in) const
   {
      const auto [first, end] = deciding_operands(in);
      Precision precision = in.op() == OpSelect ? Precision::None : Precision::Constant;
      for (uint32_t i = first; i < end; ++i)
         precision = std::max(precision, precisions_[slot(in[i])]);

      // glslang saw a highp operand that the SPIR-V does not show: a constant, or the result of a
      // built-in function.
      const Topic topic = spirv::info(in.op()).topic;
      const bool computes = topic == Topic::Arithmetic || topic == Topic::Bit ||
                            in.op() == OpExtInst || in.op() == OpBitcast;
      return computes && precision == Precision::Relaxed ? declared({in.result_id()}) : precision;
   }

   Precision infer(Instruction in) const
   {
      switch (in.op()) {
      case OpVariable:
         return is_temporary(in.result_id()) ? Precision::None : declared({in.result_id()});
      case OpAccessChain:
      case OpCompositeExtract: return of_part(in);
      case OpLoad:
         return precisions_[slot(in[0])] > Precision::None ? precisions_[slot(in[0])]
                                                           : declared({in.result_id()});
      case OpFunctionCall: return declared({in[0]});
      case OpImageQuerySize:
      case OpImageQuerySizeLod: return Precision::High;
      default: return is_operation(in) ? of_operation(in) : declared({in.result_id()});
      }
   }

   void visit(Instruction in)
   {
      const uint32_t id = in.result_id();
      if (has_relaxed_result(in)) {
         precisions_[slot(id)] = Precision::Relaxed;
         return;
      }
      const Precision precision = infer(in);
      precisions_[slot(id)] = takes_precision(in.type_id()) ? precision : Precision::None;
      if (precision == Precision::High || precision == Precision::Constant)
         take_marks_off(id);
   }

   void visit_store(Instruction store)
   {
      if (!is_temporary(store[0]))
         return;
      precisions_[slot(store[0])] =
         std::max(precisions_[slot(store[0])], precisions_[slot(store[1])]);
      if (precisions_[slot(store[0])] == Precision::High)
         take_marks_off(store[0]);
   }

   /// Also removes it from the operands that have no precision of their own, and inherited it from
   /// this operation.
   void take_marks_off(uint32_t root)
   {
      if (!is_marked({root}))
         return;
      for (std::vector<uint32_t> pending = {root}; !pending.empty();) {
         const Instruction in = module_.definition(pending.back());
         pending.pop_back();
         module_.remove_decoration({in.result_id()}, relaxed);
         const auto [first, end] = is_operation(in) ? deciding_operands(in) : OperandRange{};
         for (uint32_t i = first; i < end; ++i) {
            if (precisions_[slot(in[i])] == Precision::None && is_marked({in[i]}))
               pending.push_back(in[i]);
         }
      }
   }

   Editor& module_;
   std::vector<Precision> precisions_; ///< By slot. That of a pointer is that of what it points to.
};

} // namespace

void fix_precision(Editor& module)
{
   for (const Instruction in : module.declarations()) {
      if (in.op() == OpDecorate && in.as<spv::Decoration>(1) == relaxed)
         return Inference(module).run();
   }
}

} // namespace halfpipe::glsl
