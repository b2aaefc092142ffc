// Loads, stores, copies and pointer arithmetic.

#include "compiler/spirv/built_ins.h"
#include "compiler/spirv/carrier.h"
#include "compiler/spirv/opencl/opencl.h"
#include "compiler/spirv/pointers.h"
#include "compiler/spirv/topics.h"
#include "util/bits.h"

namespace halfpipe::spirv {
namespace {

using enum spv::Op;
using Form = Operand::Form;

void read_load(Context& c)
{
   const Type& type = c.result_type();
   const uint32_t alignment = alignment_operand(c, 1);
   const Operand value = load(c, c.arg(0), access_operands(c, 1), alignment);
   if (value.type->shape != type.shape)
      fail("%{} does not point to the result's type", c.in[0]);
   c.define(value);
}

void read_store(Context& c)
{
   const Operand& pointer = c.arg(0);
   Operand& value = c.arg(1, c.pointee(*pointer.type));
   store(c, deref_of(c, pointer, alignment_operand(c, 2)), value,
         pointer.access | access_operands(c, 2));
}

void read_copy(Context& c)
{
   const Operand& to = c.arg(0);
   const Operand& from = c.arg(1);
   const Type& type = c.pointee(*to.type);
   if (type.shape != c.pointee(*from.type).shape)
      fail("the two pointers differ in type");
   const nir::Access access = access_operands(c, 2);
   Operand value =
      moves_whole(type) ? load_stable(c, deref_of(c, from), type) : load(c, from, access);
   store(c, deref_of(c, to), value, to.access | access);
}

/// The distance between the objects that a pointer steps over.
uint32_t pointer_stride(Context& c, const Type& pointer)
{
   const Type& pointee = c.pointee(pointer);
   if (c.module.is_kernel())
      return pointee.kernel_size;
   const Layout layout = space_of(c, pointer).layout;
   if (layout == Layout::Explicit && pointer.stride)
      return pointer.stride;
   const nir::Type& type = c.shader.types[memory_type(c, pointee, layout)];
   return align_up(type.size, type.alignment);
}

Value step_pointer(Context& c, const Operand& base, Value deref, Value count)
{
   require_addresses(c, *base.type);
   if (c.shader.as_constant(count) == 0U)
      return deref;
   const nir::Instr& from = c.shader[deref];
   return c.builder().deref_ptr_as_array(
      deref, count,
      {.type = from.type(), .mode = from.mode(), .stride = pointer_stride(c, *base.type)});
}

void read_access_chain(Context& c, bool steps_first)
{
   c.keep_precision();
   const Operand& base = c.arg(0);
   const uint32_t first = steps_first ? 2 : 1;
   if (c.result_type().shape != base.type->shape)
      fail("the result does not point into the storage class of %{}", c.in[0]);
   if (base.form == Form::BuiltIn)
      return c.define(index_built_in(c, base, first));

   Builder& b = c.builder();
   const Type* type = &c.pointee(*base.type);
   nir::Access access = base.access;
   Value deref = deref_of(c, base);
   if (steps_first)
      deref = step_pointer(c, base, deref, c.index_arg(1));
   for (uint32_t i = first; i < c.in.num_operands(); ++i) {
      if (!type->is_composite())
         fail("there are too many indices");
      if (type->is_struct()) {
         const uint64_t member = c.constant(c.in[i]);
         if (member >= type->length)
            fail("type %{} has no member {}", type->id, member);
         deref = b.deref_struct(deref, member);
         access |= type->members[member].decorations.access;
         type = &type->child(member);
      } else {
         deref = b.deref_array(deref, c.carrier ? c.carrier->index_into(deref, i) : c.index_arg(i));
         type = type->element;
      }
   }
   if (c.pointee(c.result_type()).shape != type->shape)
      fail("the result does not point to the type that the indices reach");
   c.define({&deref, 1}, Form::Deref, access);
}

void read_array_length(Context& c)
{
   const Operand& pointer = c.arg(0);
   const Type& block = c.pointee(*pointer.type);
   const uint32_t member = c.in[1];
   if (!block.is_struct() || member >= block.length ||
       block.child(member).kind != Type::Kind::Array || block.child(member).length)
      fail("member {} of type %{} is not an unsized array", member, block.id);
   c.keep_precision();
   Builder& b = c.builder();
   const Value array = b.deref_struct(deref_of(c, pointer), member);
   if (b[array].mode() != nir::Mode::Ssbo)
      fail("only an array in a storage buffer has a length");
   c.define(b.deref_array_length(array));
}

void read_pointer_relation(Context& c)
{
   Builder& b = c.builder();
   c.keep_precision();
   const Type& type = *c.arg(0).type;
   require_addresses(c, type);
   const Value left = deref_of(c, c.arg(0));
   const Value right = deref_of(c, c.arg(1, type));
   if (c.in.op() != OpPtrDiff)
      return c.define(c.in.op() == OpPtrEqual ? b.ieq(left, right) : b.ine(left, right));

   // Only global memory is large enough to need the division in 64 bits.
   const unsigned size = b[left].mode() == nir::Mode::Global ? 64 : 32;
   const Value bytes = b.u2u(b.isub(left, right), size);
   const Value count = b.idiv(bytes, b.imm(pointer_stride(c, type), size));
   c.define(b.i2i(count, c.result_type(Scalar::Int).bit_size));
}

} // namespace

void read_memory_operation(Context& c)
{
   switch (c.in.op()) {
   case OpVariable: return read_local_variable(c);
   case OpLoad: return read_load(c);
   case OpStore: return read_store(c);
   case OpCopyMemory: return read_copy(c);
   case OpCopyMemorySized: return read_sized_copy(c);
   case OpAccessChain:
   case OpInBoundsAccessChain: return read_access_chain(c, false);
   case OpPtrAccessChain:
   case OpInBoundsPtrAccessChain: return read_access_chain(c, true);
   case OpArrayLength: return read_array_length(c);
   case OpImageTexelPointer: return read_texel_pointer(c);
   case OpPtrEqual:
   case OpPtrNotEqual:
   case OpPtrDiff: return read_pointer_relation(c);
   default: c.refuse_opcode();
   }
}

} // namespace halfpipe::spirv
