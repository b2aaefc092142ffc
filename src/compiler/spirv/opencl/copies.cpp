// Copies of bytes. Each becomes a typed copy where it can, so that the variables that it touches
// can still be turned into SSA values.

#include "compiler/nir/derefs.h"
#include "compiler/spirv/built_ins.h"
#include "compiler/spirv/opencl/opencl.h"
#include "compiler/spirv/pointers.h"

#include <algorithm>
#include <bit>

namespace halfpipe::spirv {
namespace {

using nir::TypeId;

uint64_t bytes_in_scalars(const nir::Types& types, TypeId id)
{
   const nir::Type& type = types[id];
   if (type.kind == nir::Type::Kind::Scalar)
      return type.size;
   if (!type.is_struct())
      return type.length * bytes_in_scalars(types, type.element);
   uint64_t sum = 0;
   for (const nir::Member& member : type.members)
      sum += bytes_in_scalars(types, member.type);
   return sum;
}

/// Whether the scalars of a type are all of `size` bytes. Padding may hold a union's other member.
bool fills(Context& c, TypeId id, uint64_t size)
{
   const nir::Type& type = c.shader.types[id];
   c.work.charge(type.num_scalars);
   return type.size == size && bytes_in_scalars(c.shader.types, id) == size;
}

Value as_type(Builder& b, Value deref, TypeId type, uint32_t align)
{
   if (b[deref].type() == type)
      return deref;
   return b.deref_cast(deref, {.type = type, .mode = b[deref].mode(), .align = align});
}

TypeId unit_type(Context& c, uint32_t bytes)
{
   return c.shader.types.scalar(nir::BaseType::Uint, 8 * bytes);
}

void copy_bytes(Context& c, Value to, Value from, uint64_t size, uint32_t align)
{
   constexpr uint32_t widest_unit = 8;

   Builder& b = c.builder();
   require_writable(c, to);
   if (size > nir::Types::max_type_bytes)
      fail("a copy of {} bytes passes the limit of {}", size, nir::Types::max_type_bytes);
   if (size == 0)
      return;

   TypeId type = b[to].type();
   if (!fills(c, type, size))
      type = b[from].type();
   if (!fills(c, type, size)) {
      const uint32_t unit = 1U << std::countr_zero(size | align | widest_unit);
      type = c.shader.types.array(unit_type(c, unit), size / unit);
   }
   const Value typed_to = as_type(b, to, type, align);
   b.copy_deref(typed_to, as_type(b, from, type, align));
}

/// Looks through the cast to bytes that C puts in front of a memcpy.
Value origin_of(Context& c, const Operand& pointer)
{
   require_addresses(c, *pointer.type);
   const Value value = c.scalars(pointer)[0];
   return c.shader[value].is(nir::Trait::Deref) ? value : deref_of(c, pointer);
}

Value element_at(Builder& b, Value deref, Value index, uint32_t stride)
{
   return b.deref_ptr_as_array(
      deref, index, {.type = b[deref].type(), .mode = b[deref].mode(), .stride = stride});
}

} // namespace

void copy_object(Context& c, Value to, Value from, const Type& type)
{
   copy_bytes(c, to, from, type.kernel_size, type.kernel_alignment);
}

void read_sized_copy(Context& c)
{
   c.require_kernel();
   Builder& b = c.builder();
   const Value to = origin_of(c, c.arg(0));
   const Value from = origin_of(c, c.arg(1));
   const Value size = c.scalar_arg(2, Scalar::Int);
   const uint32_t align = std::max(alignment_operand(c, 3), 1U);
   if (const std::optional<uint64_t> known = c.shader.as_constant(size))
      return copy_bytes(c, to, from, *known, align);

   const Value first_to = as_type(b, to, unit_type(c, 1), 1);
   const Value first_from = as_type(b, from, unit_type(c, 1), 1);
   const Value one = b.imm_like(size, 1);
   nir::build_counted_loop(b, b.imm_like(size, 0), size, one, [&](Value i) {
      const Value index = b.u2u(i, 64);
      const Value target = element_at(b, first_to, index, 1);
      copy_bytes(c, target, element_at(b, first_from, index, 1), 1, 1);
   });
}

/// The invocations of the group share the elements, and OpGroupWaitEvents is a barrier.
void read_async_copy(Context& c)
{
   Builder& b = c.builder();
   const Type& element = c.pointee(*c.arg(1).type);
   require_addresses(c, *c.arg(1).type);
   require_addresses(c, *c.arg(2).type);
   const Value to = deref_of(c, c.arg(1));
   const Value from = deref_of(c, c.arg(2));
   const Value count = b.u2u(c.scalar_arg(3, Scalar::Int), 32);
   const Value stride = b.u2u(c.scalar_arg(4, Scalar::Int), 64);

   const Value group_size = workgroup_invocations(c);
   const auto at = [&](Value deref, Value i) {
      const bool is_strided = b[deref].mode() != nir::Mode::Shared;
      return element_at(b, deref, is_strided ? b.imul(b.u2u(i, 64), stride) : i,
                        element.kernel_size);
   };
   const Value own = system_value(c, spv::BuiltIn::LocalInvocationIndex);
   nir::build_counted_loop(b, own, count, group_size, [&](Value i) {
      const Value target = at(to, i);
      copy_object(c, target, at(from, i), element);
   });
   c.define(b.imm(0, 64));
}

} // namespace halfpipe::spirv
