#include "compiler/spirv/instruction.h"

#include "util/error.h"

#include <algorithm>

namespace halfpipe::spirv {
namespace {

bool grammar_has_id(spv::Op op, uint32_t operand)
{
   constexpr uint32_t last_bit = 15;
   return !(info(op).literals >> std::min(operand, last_bit) & 1);
}

/// Each mask of memory operands is followed by its alignment, and then by the ids of its scopes.
bool is_scope(const Instruction& access, uint32_t first_mask, uint32_t operand)
{
   using Mask = spv::MemoryAccessMask;
   for (uint32_t at = first_mask; at < operand;) {
      const uint32_t mask = access[at++];
      const auto has = [&](Mask bit) { return (mask & static_cast<uint32_t>(bit)) != 0; };
      at += has(Mask::Aligned);
      if (operand < at)
         return false;
      at += has(Mask::MakePointerAvailable) + has(Mask::MakePointerVisible);
      if (operand < at)
         return true;
   }
   return false;
}

} // namespace

bool Instruction::is_id(uint32_t operand) const
{
   switch (op_) {
   case spv::Op::OpSpecConstantOp: return operand && grammar_has_id(as<spv::Op>(0), operand - 1);
   case spv::Op::OpLoad: return operand < 1 || is_scope(*this, 1, operand);
   case spv::Op::OpStore:
   case spv::Op::OpCopyMemory: return operand < 2 || is_scope(*this, 2, operand);
   default: return grammar_has_id(op_, operand);
   }
}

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
