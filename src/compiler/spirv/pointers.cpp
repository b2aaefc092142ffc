#include "compiler/spirv/pointers.h"

#include "compiler/spirv/built_ins.h"
#include "compiler/spirv/carrier.h"
#include "util/stage.h"

namespace halfpipe::spirv {
namespace {

using Form = Operand::Form;
using Kind = Type::Kind;
using nir::Mode;

Layout own_layout(const Context& c)
{
   return c.module.is_kernel() ? Layout::Explicit : Layout::Tight;
}

bool exists_here(const Context& c, spv::StorageClass storage)
{
   using enum spv::StorageClass;
   switch (storage) {
   case Function:
   case Input:
   case UniformConstant: return true;
   case Workgroup: return has_workgroups(c.shader.info.stage);
   case CrossWorkgroup: return c.module.is_kernel();
   case Private:
   case Output:
   case PushConstant:
   case Uniform:
   case StorageBuffer:
   case AtomicCounter:
   case PhysicalStorageBuffer: return !c.module.is_kernel();
   default: unsupported("the storage class {} is not supported here", name_of(storage));
   }
}

bool is_leaf(const Type& type)
{
   return type.bit_size && type.kind != Kind::Matrix;
}

Value cast(Context& c, Value pointer, nir::TypeId type, Mode mode, uint32_t align = 0)
{
   const nir::Instr& known = c.shader[pointer];
   if (known.is(nir::Trait::Deref) && known.type() == type && known.mode() == mode)
      return pointer;
   return c.builder().deref_cast(pointer, {.type = type, .mode = mode, .align = align});
}

/// The IR's types end at their last scalar, but C may touch the rest of a float3.
bool lacks_padding(const Context& c, const Type& type, nir::TypeId in_memory)
{
   return c.module.is_kernel() && !type.has_handles &&
          c.shader.types[in_memory].size < type.kernel_size;
}

Value deref_of_variable(Context& c, nir::VariableId variable, const Type& type)
{
   Builder& b = c.builder();
   const Value whole = b.deref_var(variable);
   const bool is_padded = c.module.is_kernel() && lacks_padding(c, type, temporary_type(c, type));
   return is_padded ? b.deref_struct(whole, 0) : whole;
}

nir::Access member_access(const Type& type, uint32_t i)
{
   return type.is_struct() ? type.members[i].decorations.access : nir::Access{};
}

/// A variable that holds a large constant, so that storing it is one copy.
Value constant_table(Context& c, Operand& constant)
{
   if (!constant.detail) {
      const nir::Variable table{.type = temporary_type(c, *constant.type),
                                .mode = Mode::Constant,
                                .initializer = initializer_of(c, constant)};
      constant.detail = c.shader.variables.add(table).index + 1;
   }
   return c.builder().deref_var(nir::VariableId(constant.detail - 1));
}

void check_16bit_storage(const Context& c, Value deref, const Type& type)
{
   const nir::Modes buffers = Mode::Ubo | Mode::Ssbo | Mode::Global | Mode::PushConstant;
   if (type.has_16bit_scalars && !c.shader.options.target.has_16bit_storage &&
       !c.module.is_kernel() && buffers.has(c.shader[deref].mode()))
      c.refuse("16-bit storage");
}

void copy_whole(Context& c, Value to, Value from, const Type& type, nir::Access access)
{
   if (type.sized_by)
      c.carrier->carry_copy(to, from, type);
   else
      c.builder().copy_deref(to, from, {.access = access});
}

Operand plain(Context& c, const Type& type, Scalars scalars)
{
   return {.type = &type, .scalars = c.keep(scalars), .form = Form::Plain};
}

} // namespace

bool moves_whole(const Type& type)
{
   constexpr uint32_t max_unpacked_scalars = 32;
   return (type.num_scalars > max_unpacked_scalars || type.sized_by) && !type.has_handles;
}

Space space_of(Context& c, const Type& pointer)
{
   using enum spv::StorageClass;
   const Type& inner = c.pointee(pointer).without_arrays();
   if (!exists_here(c, pointer.storage))
      fail("this stage has no storage class {}", name_of(pointer.storage));
   switch (pointer.storage) {
   case Function: return {Mode::Function, own_layout(c)};
   case Private: return {Mode::Private, own_layout(c)};
   case Workgroup:
      return {Mode::Shared, c.has_explicit_workgroup_layout ? Layout::Explicit : own_layout(c)};
   case Input: return {Mode::Input, Layout::Tight};
   case Output: return {Mode::Output, Layout::Tight};
   case PushConstant: return {Mode::PushConstant, Layout::Explicit};
   case Uniform: return {inner.is_buffer_block ? Mode::Ssbo : Mode::Ubo, Layout::Explicit};
   case StorageBuffer:
   case AtomicCounter: return {Mode::Ssbo, Layout::Explicit};
   case PhysicalStorageBuffer:
   case CrossWorkgroup: return {Mode::Global, Layout::Explicit};
   default:
      if (inner.has_handles)
         return {Mode::Image, Layout::Descriptor};
      return {c.module.is_kernel() ? Mode::Constant : Mode::Ubo, Layout::Explicit};
   }
}

bool is_physical(const Context& c, const Type& pointer)
{
   if (c.module.is_kernel())
      return pointer.storage != spv::StorageClass::Input;
   return pointer.storage == spv::StorageClass::PhysicalStorageBuffer;
}

void require_addresses(Context& c, const Type& pointer)
{
   if ((Mode::Input | Mode::Output | Mode::Image).has(space_of(c, pointer).mode))
      fail("what type %{} points to has no address", pointer.id);
}

Value deref_of(Context& c, const Operand& pointer, uint32_t alignment)
{
   const Type& pointee = c.pointee(*pointer.type);
   switch (pointer.form) {
   case Form::Deref: return pointer.scalars[0];
   case Form::Global: return deref_of_variable(c, nir::VariableId(pointer.detail), pointee);
   case Form::BuiltIn: fail("a built-in input can only be loaded");
   case Form::Texel: fail("a pointer to a texel can only be used by atomics");
   default: {
      const Space space = space_of(c, *pointer.type);
      if (!alignment && c.module.is_kernel())
         alignment = pointee.kernel_alignment;
      return cast(c, pointer.scalars[0], memory_type(c, pointee, space.layout), space.mode,
                  alignment);
   }
   }
}

Value cast_to(Context& c, Value pointer, const Type& pointee, Mode mode)
{
   return cast(c, pointer, memory_type(c, pointee, Layout::Explicit), mode,
               pointee.kernel_alignment);
}

Value handle_of(Context& c, const Operand& handle, unsigned part)
{
   if (handle.form == Form::Global)
      return c.builder().deref_var(nir::VariableId(handle.detail));
   if (handle.form == Form::Deref)
      return handle.scalars[part];
   return cast(c, handle.scalars[part], memory_type(c, *handle.type, Layout::Descriptor),
               Mode::Image);
}

nir::Access access_operands(const Context& c, uint32_t i)
{
   using Mask = spv::MemoryAccessMask;
   const uint32_t mask = i < c.in.num_operands() ? c.in[i] : 0;
   nir::Access access;
   if (mask & static_cast<uint32_t>(Mask::Volatile))
      access |= nir::AccessFlag::Volatile;
   if (mask & static_cast<uint32_t>(Mask::NonPrivatePointer))
      access |= nir::AccessFlag::Coherent;
   return access;
}

uint32_t alignment_operand(const Context& c, uint32_t i)
{
   const uint32_t mask = i < c.in.num_operands() ? c.in[i] : 0;
   const uint32_t alignment =
      mask & static_cast<uint32_t>(spv::MemoryAccessMask::Aligned) ? c.in[i + 1] : 0;
   if (alignment & (alignment - 1))
      fail("an alignment of {} is no power of two", alignment);
   return alignment;
}

nir::VariableId declare(Context& c, nir::Variable variable, const Type& type)
{
   nir::Types& types = c.shader.types;
   if (c.module.is_kernel())
      variable.alignment = std::max(variable.alignment, type.kernel_alignment);
   if (lacks_padding(c, type, variable.type)) {
      const nir::TypeId byte = types.scalar(nir::BaseType::Uint, 8);
      variable.type =
         types.structure({{"value", variable.type}, {"end", byte, type.kernel_size - 1}});
      if (!variable.initializer.empty())
         variable.initializer.push_back(0);
   }
   return c.shader.variables.add(std::move(variable));
}

nir::TypeId temporary_type(Context& c, const Type& type)
{
   return memory_type(c, type, own_layout(c));
}

Value temporary(Context& c, const Type& type, std::string_view name, const Decorations& decorations)
{
   c.charge_variable(type);
   nir::Variable variable{.name = std::string(name),
                          .type = temporary_type(c, type),
                          .function = c.function,
                          .relaxed = decorations.relaxed,
                          .alignment = decorations.alignment,
                          .position = c.builder().position};
   return deref_of_variable(c, declare(c, std::move(variable), type), type);
}

void load_scalars(Context& c, Value deref, const Type& type, nir::Access access, ScalarList& out)
{
   Builder& b = c.builder();
   if (!is_leaf(type)) {
      for (uint32_t i = 0; i < type.length; ++i)
         load_scalars(c, b.deref_child(deref, i), type.child(i), access | member_access(type, i),
                      out);
   } else if (b[deref].mode() == Mode::Image) {
      out.resize(out.size() + type.num_scalars, deref);
   } else {
      out.append(b.load_deref(deref, access));
   }
}

void store_scalars(Context& c, Value deref, const Type& type, nir::Access access, Scalars scalars)
{
   Builder& b = c.builder();
   if (is_leaf(type)) {
      b.store_deref(deref, scalars, access);
      return;
   }
   for (uint32_t i = 0; i < type.length; ++i) {
      const Type& child = type.child(i);
      store_scalars(c, b.deref_child(deref, i), child, access | member_access(type, i),
                    scalars.subspan(type.first_scalar_of(i), child.num_scalars));
   }
}

Operand load_stable(Context& c, Value deref, const Type& type)
{
   c.charge_variable(type);
   check_16bit_storage(c, deref, type);
   if (moves_whole(type))
      return {.type = &type, .scalars = c.keep({&deref, 1}), .form = Form::InMemory};
   ScalarList scalars;
   load_scalars(c, deref, type, {}, scalars);
   return plain(c, type, scalars);
}

Operand load(Context& c, const Operand& pointer, nir::Access access, uint32_t alignment)
{
   const Type& type = c.pointee(*pointer.type);
   c.charge_variable(type);
   ScalarList scalars;
   if (pointer.form == Form::BuiltIn) {
      load_built_in(c, pointer, scalars);
      return plain(c, type, scalars);
   }

   const Value deref = deref_of(c, pointer, alignment);
   const Mode mode = c.shader[deref].mode();
   check_16bit_storage(c, deref, type);
   access |= pointer.access;
   if (moves_whole(type)) {
      if (nir::read_only_modes.has(mode))
         return load_stable(c, deref, type);
      const Value copy = temporary(c, type, "copy");
      copy_whole(c, copy, deref, type, access);
      return load_stable(c, copy, type);
   }

   load_scalars(c, deref, type, access, scalars);
   Operand value = plain(c, type, scalars);
   if (mode == Mode::Image) {
      value.form = type.is_handle() ? Form::Deref : Form::Plain;
      value.access = access;
   }
   return value;
}

void require_writable(const Context& c, Value deref)
{
   if ((nir::read_only_modes | Mode::Image).has(c.shader[deref].mode()))
      fail("it writes to memory that can only be read");
}

void store(Context& c, Value deref, Operand& value, nir::Access access)
{
   Builder& b = c.builder();
   require_writable(c, deref);
   check_16bit_storage(c, deref, *value.type);
   c.charge_variable(*value.type);
   if (value.form == Form::InMemory)
      copy_whole(c, deref, value.scalars[0], *value.type, access);
   else if (value.form == Form::Constant && moves_whole(*value.type))
      b.copy_deref(deref, constant_table(c, value), {.access = access});
   else
      store_scalars(c, deref, *value.type, access, c.scalars(value));
}

void store_through_arg(Context& c, uint32_t i, Scalars scalars)
{
   const Operand& pointer = c.arg(i);
   const Type& type = c.pointee(*pointer.type);
   if (!type.is_scalar_or_vector() || type.num_scalars != scalars.size() ||
       type.bit_size != c.shader[scalars[0]].bit_size)
      fail("%{} points to the wrong type", c.in[i]);
   Operand value{.type = &type, .scalars = scalars.data(), .form = Form::Plain};
   store(c, deref_of(c, pointer), value, pointer.access);
}

std::vector<uint64_t> initializer_of(Context& c, const Operand& constant)
{
   c.charge(*constant.type);
   std::vector<uint64_t> bits;
   bits.reserve(constant.type->num_scalars);
   for (const Value scalar : c.scalars(constant))
      bits.push_back(c.shader[scalar].bits());
   return bits;
}

} // namespace halfpipe::spirv
