#include "compiler/spirv/writer/variables.h"

#include <algorithm>

namespace halfpipe::spirv {
namespace {

using enum spv::Op;
using nir::Mode;
using Kind = nir::Type::Kind;

/// All functions are inlined, so a private variable can be a local one. A table of constants is
/// private, since some drivers would fill a local one in each invocation.
spv::StorageClass storage_of(Mode mode)
{
   switch (mode) {
   case Mode::Constant: return spv::StorageClass::Private;
   case Mode::Shared: return spv::StorageClass::Workgroup;
   default: return spv::StorageClass::Function;
   }
}

} // namespace

Variables::Variables(const nir::Shader& shader, const Origins& origins, Declarations& declarations)
   : shader_(shader), origins_(origins), declarations_(declarations), types_(declarations),
     variables_(shader.variables.size()), plain_types_(shader.types.size())
{
}

const Variables::Variable& Variables::operator[](nir::VariableId id)
{
   Variable& known = variables_[id];
   if (known.id)
      return known;
   const nir::Variable& variable = shader_.variables[id];
   const Origins::Variable origin =
      origins_.variables.has(id) ? origins_.variables[id] : Origins::Variable{};
   const bool is_own = (nir::local_modes | Mode::Constant).has(variable.mode);
   known = !is_own && origin.type == variable.type ? reuse(variable, origin.id) : declare(variable);
   if (variable.mode == Mode::Constant || variable.mode == Mode::Shared)
      globals_.push_back(known.id);
   return known;
}

Variables::Variable Variables::reuse(const nir::Variable& variable, uint32_t id)
{
   if ((Mode::Input | Mode::Output | Mode::Shared).has(variable.mode))
      declarations_.vote_on_precision(id, variable.relaxed);
   return {id, declarations_[id].type_id()};
}

Variables::Variable Variables::declare(const nir::Variable& variable)
{
   const spv::StorageClass storage = storage_of(variable.mode);
   Variable made{.pointer_type = types_.pointer(storage, plain_type(variable.type))};
   WordList operands{word_of(storage)};
   if (!variable.initializer.empty())
      operands.push_back(initializer(variable.type, variable.initializer));
   if (storage == spv::StorageClass::Function) {
      made.id = declarations_.new_id();
      append(locals_, OpVariable, {made.pointer_type, made.id}, operands);
   } else {
      made.id = declarations_.add(OpVariable, made.pointer_type, operands);
   }
   if (variable.relaxed && holds_floats(variable.type))
      declarations_.mark(made.id, spv::Decoration::RelaxedPrecision);
   return made;
}

/// Whether it is 32-bit floats, or arrays of them. Integers are never written as relaxed.
bool Variables::holds_floats(nir::TypeId id) const
{
   const nir::Type& inner = shader_.types[shader_.types.innermost(id)];
   return inner.base == nir::BaseType::Float && inner.bit_size == 32;
}

uint32_t Variables::source_type(nir::TypeId type)
{
   const bool is_known = origins_.types.has(type) && origins_.types[type];
   return is_known && !shader_.types[type].is_scalar_or_vector() ? origins_.types[type]
                                                                 : plain_type(type);
}

/// With no layout, which local memory may not have.
uint32_t Variables::plain_type(nir::TypeId id)
{
   if (!plain_types_[id])
      plain_types_[id] = make_plain_type(id);
   return plain_types_[id];
}

uint32_t Variables::make_plain_type(nir::TypeId id)
{
   const nir::Type& type = shader_.types[id];
   switch (type.kind) {
   case Kind::Scalar: return types_.scalar(type.base, type.bit_size);
   case Kind::Vector: return types_.vector(plain_type(type.element), type.length);
   case Kind::Matrix:
      return declarations_.find_or_add(OpTypeMatrix, 0,
                                       WordList{plain_type(type.element), type.length});
   case Kind::Struct: return plain_struct(type);
   case Kind::Array: break;
   default: unsupported("a local variable that holds an image or a sampler is not supported");
   }
   const uint32_t element = plain_type(type.element);
   // The IR has no length for an array that a specialization constant sizes.
   const uint32_t length = type.length
                              ? types_.constant(types_.scalar(nir::BaseType::Uint, 32), type.length)
                              : declarations_[origins_.types.has(id) ? origins_.types[id] : 0][1];
   return declarations_.find_or_add(OpTypeArray, 0, WordList{element, length});
}

uint32_t Variables::plain_struct(const nir::Type& type)
{
   const auto is_relaxed = [&](const nir::Member& member) {
      return member.relaxed && holds_floats(member.type);
   };
   WordList members;
   for (const nir::Member& member : type.members)
      members.push_back(plain_type(member.type));
   if (std::ranges::none_of(type.members, is_relaxed))
      return declarations_.find_or_add(OpTypeStruct, 0, members);

   const uint32_t id = declarations_.add(OpTypeStruct, 0, members);
   for (uint32_t i = 0; i < members.size(); ++i) {
      if (is_relaxed(type.members[i]))
         declarations_.decorate_member(id, i, spv::Decoration::RelaxedPrecision);
   }
   return id;
}

uint32_t Variables::initializer(nir::TypeId id, std::span<const uint64_t> bits)
{
   const nir::Type& type = shader_.types[id];
   if (std::ranges::all_of(bits, std::logical_not()))
      return types_.null(plain_type(id));
   if (type.kind == Kind::Scalar)
      return types_.constant(plain_type(id), bits[0]);
   WordList parts;
   for (uint32_t i = 0; i < type.num_children(); ++i) {
      const uint32_t count = shader_.types[type.child(i)].num_scalars;
      parts.push_back(initializer(type.child(i), bits.subspan(type.scalars_before(i), count)));
   }
   return types_.constant_composite(plain_type(id), parts);
}

} // namespace halfpipe::spirv
