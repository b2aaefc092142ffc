// Scalars, vectors and aggregates. pointers.cpp has the rest of the class.

#include "compiler/spirv/writer/operands.h"

#include <algorithm>

namespace halfpipe::spirv {

using enum spv::Op;
using nir::Value;

Operands::Operands(const nir::Shader& shader, const Origins& origins, Declarations& declarations,
                   Variables& variables, ValueTypes& value_types, Code& code)
   : shader_(shader), origins_(origins), declarations_(declarations), types_(declarations),
     variables_(variables), value_types_(value_types), code_(code), homes_(shader.num_values())
{
}

void Operands::define(Value value, uint32_t id, uint32_t type, uint32_t index)
{
   homes_[value] = {id, type, index};
}

void Operands::define_extract(Value extract)
{
   homes_[extract] = homes_[shader_[extract].source(0)];
   homes_[extract].index += shader_[extract].component();
}

/// An instruction that only rearranges `parts`. Some drivers take each result's precision from its
/// own mark, so it is relaxed if they are.
uint32_t Operands::derived(spv::Op op, uint32_t type, WordSpan operands, WordSpan parts)
{
   constexpr spv::Decoration relaxed = spv::Decoration::RelaxedPrecision;
   const uint32_t id = code_.shared_value(op, type, operands);
   const auto is_relaxed = [&](uint32_t part) { return declarations_.has_mark(part, relaxed); };
   if (types_.base(type) == nir::BaseType::Float && std::ranges::all_of(parts, is_relaxed))
      declarations_.mark(id, relaxed);
   return id;
}

uint32_t Operands::cast(uint32_t id, uint32_t from, uint32_t to)
{
   if (from == to)
      return id;
   const auto is_logical = [&](uint32_t type) {
      return types_.is_pointer(type) &&
             types_.storage(type) != spv::StorageClass::PhysicalStorageBuffer;
   };
   // Two logical pointer types can differ only in their strides.
   if (is_logical(from) && is_logical(to))
      return code_.shared_value(OpAccessChain, to, WordList{id});
   if (is_logical(from) || is_logical(to))
      unsupported("an array of variable pointers with a dynamic index is not supported");
   const spv::Op op = types_.is_pointer(from) == types_.is_pointer(to) ? OpBitcast
                      : types_.is_pointer(from)                        ? OpConvertPtrToU
                                                                       : OpConvertUToPtr;
   return code_.shared_value(op, to, WordList{id});
}

/// A scalar or a vector of constants and undefs.
uint32_t Operands::declared(uint32_t type, Run scalars)
{
   if (std::ranges::none_of(scalars, [&](Value scalar) { return shader_[scalar].is_constant(); }))
      return types_.undef(type);
   if (types_.is_pointer(type)) {
      if (types_.storage(type) != spv::StorageClass::PhysicalStorageBuffer)
         return types_.null(type);
      const uint32_t address = types_.scalar(nir::BaseType::Uint, 64);
      return cast(declared(address, scalars), address, type);
   }
   WordList parts;
   for (const Value scalar : scalars)
      parts.push_back(
         types_.constant(types_.component(type), shader_.as_constant(scalar).value_or(0)));
   return parts.size() == 1 ? parts[0] : types_.constant_composite(type, parts);
}

/// Extracts the part of a home that holds its scalar, and has this type. If there is none on the
/// way down, the result is the scalar itself.
Operands::Home Operands::descend(Home home, uint32_t type)
{
   WordList operands{home.id};
   while (home.type != type && types_.is_composite(home.type)) {
      const TypeTable::Part part = types_.part_at(home.type, home.index);
      operands.push_back(part.index);
      home.type = part.type;
      home.index -= part.first_scalar;
   }
   if (operands.size() > 1)
      home.id = derived(OpCompositeExtract, home.type, operands, WordSpan(operands).first(1));
   return home;
}

uint32_t Operands::operator()(uint32_t type, Value scalar)
{
   if (is_declared(scalar))
      return declared(type, {&scalar, 1});
   if (shader_[scalar].is(nir::Trait::Deref))
      return cast(pointer(scalar), value_types_[scalar], type);
   const Home home = descend(homes_[scalar], 0);
   return cast(home.id, home.type, type);
}

uint32_t Operands::operator()(uint32_t type, std::span<const Value> scalars)
{
   switch (types_.kind(type)) {
   case OpTypeSampledImage: return sampled_image(type, scalars);
   case OpTypeImage: return image(scalars[0]);
   case OpTypeSampler: return load_handle(scalars[0]);
   case OpTypeVector: return vector(type, scalars);
   default: return types_.is_composite(type) ? aggregate(type, scalars) : (*this)(type, scalars[0]);
   }
}

/// The result that is just these scalars, in this order, if there is one.
std::optional<uint32_t> Operands::find_whole(uint32_t type, Run scalars)
{
   for (uint32_t i = 0; i < scalars.size(); ++i) {
      const Home& home = homes_[scalars[i]];
      if (home.type != type || home.id != homes_[scalars[0]].id || home.index != i)
         return std::nullopt;
   }
   return scalars.empty() ? std::nullopt : std::optional(homes_[scalars[0]].id);
}

uint32_t Operands::aggregate(uint32_t type, Run scalars)
{
   if (const std::optional<uint32_t> whole = find_whole(type, scalars))
      return *whole;
   const bool is_constant =
      types_.kind(type) == OpTypeMatrix &&
      std::ranges::all_of(scalars, [&](Value scalar) { return shader_[scalar].is_constant(); });
   WordList parts;
   for (uint32_t i = 0; i < types_.num_children(type); ++i) {
      const uint32_t child = types_.child(type, i);
      parts.push_back((*this)(child, scalars.first(types_.num_scalars(child))));
      scalars = scalars.subspan(types_.num_scalars(child));
   }
   return is_constant ? types_.constant_composite(type, parts)
                      : derived(OpCompositeConstruct, type, parts, parts);
}

/// The vector that holds a value, which may first have to be taken out of a matrix or a struct. Its
/// id is 0 if the value is in none.
Operands::Home Operands::vector_home(Value value)
{
   const Home home = homes_[value];
   uint32_t type = home.type;
   for (uint32_t index = home.index; type && types_.is_composite(type);) {
      if (types_.kind(type) == OpTypeVector)
         return descend(home, type);
      const TypeTable::Part part = types_.part_at(type, index);
      type = part.type;
      index -= part.first_scalar;
   }
   return {};
}

/// The type that all but the constants have, or 0 if they differ.
uint32_t Operands::common_component(Run scalars) const
{
   std::optional<uint32_t> common;
   for (const Value scalar : scalars) {
      const uint32_t type = value_types_[scalar];
      if (!is_declared(scalar))
         common = common.value_or(type) == type ? type : 0;
   }
   return common.value_or(0);
}

/// If the scalars lie in no more than two vectors, counting all constants as one.
std::optional<uint32_t> Operands::shuffle(uint32_t type, Run scalars)
{
   SmallVector<Home, 4> homes;
   WordList sources;
   for (const Value scalar : scalars) {
      homes.push_back(vector_home(scalar));
      if (!is_declared(scalar) &&
          (!homes.back().id || types_.component(homes.back().type) != types_.component(type)))
         return std::nullopt;
      if (!sources.contains(homes.back().id))
         sources.push_back(homes.back().id);
   }
   if (sources.size() > 2)
      return std::nullopt;

   for (uint32_t i = 0; i < scalars.size(); ++i) {
      if (is_declared(scalars[i]))
         homes[i] = {declared(type, scalars), type, i};
   }
   const Home first = homes[0];
   WordList operands{first.id, first.id};
   bool is_identity = first.type == type;
   for (uint32_t i = 0; i < homes.size(); ++i) {
      const bool is_first = homes[i].id == first.id;
      operands[is_first ? 0 : 1] = homes[i].id;
      operands.push_back(homes[i].index + (is_first ? 0 : types_.num_children(first.type)));
      is_identity &= is_first && homes[i].index == i;
   }
   return is_identity ? first.id
                      : derived(OpVectorShuffle, type, operands, WordSpan(operands).first(2));
}

/// Neighbours stay in one run if they come from one vector of this component.
SmallVector<Operands::Run, 4> Operands::split_into_runs(uint32_t component, Run scalars)
{
   SmallVector<Run, 4> runs;
   uint32_t previous = 0;
   for (const Value& scalar : scalars) {
      const uint32_t source = value_types_[scalar] == component ? vector_home(scalar).id : 0;
      if (source && source == previous)
         runs.back() = {runs.back().data(), runs.back().size() + 1};
      else
         runs.push_back({&scalar, 1});
      previous = source;
   }
   return runs;
}

uint32_t Operands::vector(uint32_t type, Run scalars)
{
   if (std::ranges::all_of(scalars, [&](Value scalar) { return is_declared(scalar); }))
      return declared(type, scalars);
   const uint32_t component = types_.component(type);
   if (const uint32_t own = common_component(scalars); own && own != component) {
      const uint32_t own_vector = types_.vector(own, scalars.size());
      return cast(vector(own_vector, scalars), own_vector, type);
   }
   if (const std::optional<uint32_t> shuffled = shuffle(type, scalars))
      return *shuffled;
   WordList parts;
   for (const Run run : split_into_runs(component, scalars))
      parts.push_back((*this)(types_.vector(component, run.size()), run));
   return derived(OpCompositeConstruct, type, parts, parts);
}

} // namespace halfpipe::spirv
