#include "compiler/spirv/instruction.h"

#include "util/error.h"

namespace halfpipe::spirv {

void Instruction::reject_missing_operand()
{
   fail("an operand is missing");
}

std::string_view Instruction::string(uint32_t operand) const
{
   const Instruction rest = skip(operand);
   const std::string_view bytes(reinterpret_cast<const char*>(words_ + rest.first_),
                                rest.num_operands() * sizeof(uint32_t));
   const size_t length = bytes.find('\0');
   if (length == std::string_view::npos)
      fail("a string has no end");
   return bytes.substr(0, length);
}

Instruction Instruction::skip(uint32_t count) const
{
   if (count > num_operands())
      reject_missing_operand();
   Instruction rest = *this;
   rest.first_ += count;
   return rest;
}

Instruction Instruction::embedded() const
{
   Instruction inner = skip(1);
   inner.op_ = as<spv::Op>(0);
   if (!inner.has_type())
      fail("{} gives no value", name_of(inner.op_));
   return inner;
}

} // namespace halfpipe::spirv
