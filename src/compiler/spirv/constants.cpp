// Constants. Specialization is applied as they are read. Context reads those that stay open.

#include "compiler/spirv/topics.h"

#include <algorithm>

namespace halfpipe::spirv {
namespace {

using enum spv::Op;

std::optional<uint64_t> specialized(const Context& c)
{
   if (c.specialization.empty())
      return std::nullopt;
   const std::optional<uint32_t> id = decorations_of(c.module, c.in.result_id()).spec_id;
   for (const SpecConstant& given : c.specialization) {
      if (given.id == id)
         return given.bits;
   }
   return std::nullopt;
}

void define_boolean(Context& c, bool value)
{
   c.define(c.builder().imm_bool(value));
}

void define_number(Context& c, std::optional<uint64_t> given)
{
   const Type& type = c.result_type();
   if (type.kind != Type::Kind::Scalar || type.scalar == Scalar::Bool)
      fail("the result must be one integer or float");
   const uint64_t written = c.in[0] | (type.bit_size == 64 ? uint64_t{c.in[1]} << 32 : 0);
   c.define(c.builder().imm(given.value_or(written), type.bit_size));
}

void read_operation(Context& c)
{
   c.in = c.in.embedded();
   switch (info(c.in.op()).topic) {
   case Topic::Arithmetic: return read_arithmetic(c);
   case Topic::Bit: return read_bit_operation(c);
   case Topic::Composite: return read_composite(c);
   case Topic::Conversion: return read_conversion(c);
   case Topic::Relation: return read_relation(c);
   default: c.refuse_opcode();
   }
}

} // namespace

void read_constant(Context& c)
{
   switch (c.in.op()) {
   case OpConstantTrue: return define_boolean(c, true);
   case OpConstantFalse: return define_boolean(c, false);
   case OpSpecConstantTrue: return define_boolean(c, specialized(c).value_or(1) != 0);
   case OpSpecConstantFalse: return define_boolean(c, specialized(c).value_or(0) != 0);
   case OpConstant: return define_number(c, std::nullopt);
   case OpSpecConstant: return define_number(c, specialized(c));
   case OpConstantCompositeReplicateEXT:
   case OpSpecConstantCompositeReplicateEXT:
   case OpConstantComposite:
   case OpSpecConstantComposite: return read_composite(c);
   case OpSpecConstantOp: return read_operation(c);
   // A global undef may be an operand of a constant, so it must fold like one.
   case OpUndef:
   case OpConstantNull: {
      ScalarList zeros;
      c.append_zeros(c.result_type(), zeros);
      return c.define(zeros);
   }
   case OpFunction:
   case OpExtInst: fail("%{} is not a value", c.in.result_id());
   default: c.refuse_opcode();
   }
}

} // namespace halfpipe::spirv
