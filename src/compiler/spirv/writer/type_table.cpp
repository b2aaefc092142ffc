#include "compiler/spirv/writer/type_table.h"

namespace halfpipe::spirv {

using enum spv::Op;
using nir::BaseType;

uint32_t TypeTable::scalar(BaseType base, unsigned bit_size)
{
   if (base == BaseType::Bool || bit_size == 1)
      return declarations_.find_or_add(OpTypeBool, 0, {});
   if (base == BaseType::Float)
      return declarations_.find_or_add(OpTypeFloat, 0, WordList{bit_size});
   return declarations_.find_or_add(OpTypeInt, 0, WordList{bit_size, base == BaseType::Int});
}

uint32_t TypeTable::vector(uint32_t scalar, uint32_t length)
{
   return length == 1 ? scalar
                      : declarations_.find_or_add(OpTypeVector, 0, WordList{scalar, length});
}

uint32_t TypeTable::pointer(spv::StorageClass storage, uint32_t pointee)
{
   return declarations_.find_or_add(OpTypePointer, 0, WordList{word_of(storage), pointee});
}

uint32_t TypeTable::constant(uint32_t scalar, uint64_t bits)
{
   if (kind(scalar) == OpTypeBool)
      return declarations_.find_or_add(bits ? OpConstantTrue : OpConstantFalse, scalar, {});
   return declarations_.find_or_add(OpConstant, scalar,
                                    constant_words(declarations_[scalar], bits));
}

uint32_t TypeTable::constant_composite(uint32_t type, WordSpan parts)
{
   return declarations_.find_or_add(OpConstantComposite, type, parts);
}

uint32_t TypeTable::null(uint32_t type)
{
   return declarations_.find_or_add(OpConstantNull, type, {});
}

uint32_t TypeTable::undef(uint32_t type)
{
   return declarations_.find_or_add(OpUndef, type, {});
}

bool TypeTable::is_composite(uint32_t type) const
{
   const spv::Op op = kind(type);
   return op == OpTypeVector || op == OpTypeMatrix || op == OpTypeArray || op == OpTypeStruct;
}

std::optional<BaseType> TypeTable::base(uint32_t type) const
{
   const Instruction scalar = declarations_[component(type)];
   switch (scalar.op()) {
   case OpTypeBool: return BaseType::Bool;
   case OpTypeFloat: return BaseType::Float;
   case OpTypeInt: return scalar[1] ? BaseType::Int : BaseType::Uint;
   default: return std::nullopt;
   }
}

uint32_t TypeTable::component(uint32_t type) const
{
   const Instruction declared = declarations_[type];
   return declared.op() == OpTypeVector || declared.op() == OpTypeMatrix ? component(declared[0])
                                                                         : type;
}

spv::StorageClass TypeTable::storage(uint32_t pointer) const
{
   return declarations_[pointer].as<spv::StorageClass>(0);
}

uint32_t TypeTable::pointee(uint32_t pointer) const
{
   return declarations_[pointer][1];
}

uint32_t TypeTable::num_children(uint32_t composite) const
{
   const Instruction declared = declarations_[composite];
   if (declared.op() == OpTypeStruct)
      return declared.num_operands();
   if (declared.op() != OpTypeArray)
      return declared[1];
   const Instruction length = declarations_[declared[1]];
   if (length.op() != OpConstant)
      unsupported("an operand that is an array of a computed length is not supported");
   return length[0];
}

uint32_t TypeTable::child(uint32_t composite, uint32_t index) const
{
   const Instruction declared = declarations_[composite];
   return declared[declared.op() == OpTypeStruct ? index : 0];
}

uint32_t TypeTable::num_scalars(uint32_t type) const
{
   if (!is_composite(type))
      return kind(type) == OpTypeSampledImage ? 2 : 1;
   if (kind(type) != OpTypeStruct)
      return num_children(type) * num_scalars(child(type, 0));
   uint32_t count = 0;
   for (const uint32_t member : operands_of(declarations_[type]))
      count += num_scalars(member);
   return count;
}

TypeTable::Part TypeTable::part_at(uint32_t composite, uint32_t scalar) const
{
   for (Part part;; ++part.index) {
      part.type = child(composite, part.index);
      const uint32_t end = part.first_scalar + num_scalars(part.type);
      if (scalar < end)
         return part;
      part.first_scalar = end;
   }
}

uint32_t TypeTable::scalar_at(uint32_t type, uint32_t scalar) const
{
   if (!is_composite(type))
      return type;
   const Part part = part_at(type, scalar);
   return scalar_at(part.type, scalar - part.first_scalar);
}

} // namespace halfpipe::spirv
