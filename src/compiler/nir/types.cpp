#include "compiler/nir/types.h"

#include "util/bits.h"
#include "util/error.h"

namespace halfpipe::nir {
namespace {

uint32_t checked_size(uint64_t size)
{
   if (size > Types::max_type_bytes)
      fail("a type of {} bytes passes the limit of {}", size, Types::max_type_bytes);
   return size;
}

uint32_t saturated(uint64_t count)
{
   return std::min<uint64_t>(count, UINT32_MAX);
}

} // namespace

TypeId Types::scalar(BaseType base, unsigned bit_size)
{
   for (const TypeId id : unique_) {
      const Type& type = types_[id];
      if (type.kind == Type::Kind::Scalar && type.base == base && type.bit_size == bit_size)
         return id;
   }
   const uint32_t bytes = base == BaseType::Bool ? 4 : bit_size / 8;
   return unique_.emplace_back(types_.add({.base = base,
                                           .bit_size = static_cast<uint8_t>(bit_size),
                                           .size = bytes,
                                           .alignment = bytes,
                                           .num_scalars = 1}));
}

TypeId Types::vector(TypeId scalar, uint32_t length, uint32_t stride)
{
   if (stride && stride != types_[scalar].size)
      return sequence(Type::Kind::Vector, scalar, length, stride);
   for (const TypeId id : unique_) {
      if (types_[id].element == scalar && types_[id].length == length)
         return id;
   }
   return unique_.emplace_back(sequence(Type::Kind::Vector, scalar, length, 0));
}

TypeId Types::matrix(TypeId column, uint32_t columns, uint32_t stride)
{
   return sequence(Type::Kind::Matrix, column, columns, stride);
}

TypeId Types::array(TypeId element, uint32_t length, uint32_t stride)
{
   return sequence(Type::Kind::Array, element, length, stride);
}

TypeId Types::sequence(Type::Kind kind, TypeId element, uint32_t length, uint32_t stride)
{
   const Type& inner = types_[element];
   if (!stride)
      stride = align_up(inner.size, inner.alignment);
   return types_.add({
      .kind = kind,
      .base = inner.base,
      .bit_size = inner.bit_size,
      .element = element,
      .length = length,
      .stride = stride,
      .size = length ? checked_size(uint64_t{length - 1} * stride + inner.size) : 0,
      .alignment = inner.alignment,
      .num_scalars = checked_size(uint64_t{length} * inner.num_scalars),
      .num_parts = saturated(1 + uint64_t{std::max(length, 1U)} * inner.num_parts),
   });
}

TypeId Types::structure(std::vector<Member> members, bool is_block)
{
   Type type{.kind = Type::Kind::Struct, .is_block = is_block};
   for (Member& member : members) {
      const Type& inner = types_[member.type];
      member.first_scalar = type.num_scalars;
      type.num_parts = saturated(uint64_t{type.num_parts} + inner.num_parts);
      type.size = std::max(type.size, checked_size(uint64_t{member.offset} + inner.size));
      type.alignment = std::max(type.alignment, inner.alignment);
      type.num_scalars = checked_size(uint64_t{type.num_scalars} + inner.num_scalars);
   }
   type.size = align_up(type.size, type.alignment);
   type.members = std::move(members);
   return types_.add(std::move(type));
}

TypeId Types::tight_structure(std::vector<Member> members, bool is_block)
{
   uint32_t end = 0;
   for (Member& member : members) {
      member.offset = align_up(end, types_[member.type].alignment);
      end = checked_size(uint64_t{member.offset} + types_[member.type].size);
   }
   return structure(std::move(members), is_block);
}

TypeId Types::opaque(Type type)
{
   assert(type.is_opaque());
   return types_.add(std::move(type));
}

TypeId Types::innermost(TypeId type) const
{
   while (types_[type].kind == Type::Kind::Array)
      type = types_[type].element;
   return type;
}

} // namespace halfpipe::nir
