#include "compiler/spirv/built_ins.h"
#include "compiler/spirv/interface.h"
#include "compiler/spirv/pointers.h"
#include "compiler/spirv/topics.h"

namespace halfpipe::spirv {
namespace {

using Form = Operand::Form;
using nir::Mode;

/// What all the members of a block agree on holds for the whole variable.
nir::Access common_access(const Type& type)
{
   if (!type.is_struct() || !type.length)
      return {};
   nir::Access common = type.members[0].decorations.access;
   for (const Type::Member& member : std::span(type.members, type.length))
      common &= member.decorations.access;
   return common;
}

bool is_per_sample(const Type& type, const Decorations& decorations)
{
   bool found = decorations.interface.sampling == nir::Sampling::Sample;
   for (uint32_t i = 0; type.is_struct() && i < type.length; ++i)
      found |= type.members[i].decorations.interface.sampling == nir::Sampling::Sample;
   return found;
}

/// Empty if the initializer is another variable's address, which the entry point stores instead.
std::vector<uint64_t> read_initializer(Context& c, const Type& type, Mode mode)
{
   const spv::Op given =
      c.in.num_operands() > 1 ? c.module.definition(c.in[1]).op() : spv::Op::OpUndef;
   if (mode == Mode::Constant && c.in.num_operands() < 2)
      fail("the constant '{}' has no value", c.module.name(c.in.result_id()));
   if (mode != Mode::Constant && (given == spv::Op::OpVariable || given == spv::Op::OpUndef))
      return {};
   if (!(Mode::Private | Mode::Output | Mode::Shared | Mode::Constant).has(mode))
      fail("a variable of this storage class cannot have an initializer");
   return initializer_of(c, c.arg(1, type));
}

} // namespace

void read_global_variable(Context& c)
{
   const Type& pointer = c.result_type();
   const Type& type = c.pointee(pointer);
   const Decorations decorations = decorations_of(c.module, c.in.result_id());
   const auto [mode, layout] = space_of(c, pointer);
   if (mode == Mode::Global && c.module.is_kernel())
      unsupported("a global variable at program scope is not supported");
   if (c.module.is_kernel() ? !(Mode::Input | Mode::Shared | Mode::Constant).has(mode)
                            : (Mode::Function | Mode::Global).has(mode))
      fail("a global variable cannot have the storage class {}", name_of(pointer.storage));

   const bool is_interface = mode == Mode::Input || mode == Mode::Output;
   if (const std::optional<uint32_t> built_in = system_value_of(type, decorations);
       built_in && mode == Mode::Input)
      return c.define(Operand{.detail = *built_in, .form = Form::BuiltIn});
   if (is_interface || mode == Mode::Private || mode == Mode::Shared)
      c.charge(type);
   if (is_interface)
      check_interface(c, type, decorations, mode);
   if (mode == Mode::Input && c.shader.info.stage == Stage::Fragment)
      c.shader.info.per_sample |= is_per_sample(type.without_arrays(), decorations);

   const nir::Access access = decorations.access | common_access(type.without_arrays());
   nir::Variable variable{
      .name = std::string(c.module.name(c.in.result_id())),
      .type = memory_type(c, type, layout, decorations),
      .mode = mode,
      .relaxed = decorations.relaxed,
      .access = access,
      .interface = is_interface ? interface_of(decorations) : nir::Interface{},
      .set = decorations.set,
      .binding = decorations.binding,
      .offset = is_interface ? 0 : decorations.offset.value_or(0),
      .alignment = decorations.alignment,
      .initializer = read_initializer(c, type, mode),
   };
   c.define(Operand{.detail = declare(c, std::move(variable), type).index,
                    .form = Form::Global,
                    .access = access});
}

void read_local_variable(Context& c)
{
   const Type& pointer = c.result_type();
   const Type& type = c.pointee(pointer);
   if (pointer.storage != spv::StorageClass::Function)
      fail("a variable in a function cannot have the storage class {}", name_of(pointer.storage));
   const uint32_t id = c.in.result_id();
   const Value deref = temporary(c, type, c.module.name(id), decorations_of(c.module, id));
   if (c.in.num_operands() > 1)
      store(c, deref, c.arg(1, type));
   c.define({&deref, 1}, Form::Deref);
}

} // namespace halfpipe::spirv
