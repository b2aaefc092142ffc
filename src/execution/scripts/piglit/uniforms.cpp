#include "execution/scripts/piglit/uniforms.h"

#include "execution/scripts/piglit/syntax.h"
#include "util/bits.h"

namespace halfpipe::scripts::piglit {
namespace {

using glsl::Resource;
using glsl::Scalar;

std::string type_name(Scalar scalar, uint32_t columns, uint32_t rows)
{
   constexpr std::string_view scalars[] = {"float", "int", "uint", "bool", "sampler"};
   const std::string_view name = scalars[static_cast<size_t>(scalar)];
   if (columns > 1)
      return columns == rows ? fmt::format("mat{}", rows) : fmt::format("mat{}x{}", columns, rows);
   if (rows > 1)
      return fmt::format("{}vec{}", name.substr(0, scalar != Scalar::Float), rows);
   return std::string(name);
}

UniformValue read_type(Scanner& in)
{
   for (const Keyword<Scalar>& type : scalar_types) {
      for (uint32_t columns = 1; columns <= (type.value == Scalar::Float ? 4 : 1); ++columns) {
         for (uint32_t rows = columns > 1 ? 2 : 1; rows <= 4; ++rows) {
            if (in.accept(type_name(type.value, columns, rows)) ||
                (columns > 1 && in.accept(fmt::format("mat{}x{}", columns, rows))))
               return {type.value, columns, rows};
         }
      }
   }
   in.expected("a 32-bit scalar, vector or matrix type");
}

void check_type(const glsl::Field& field, const UniformValue& value)
{
   const bool converts = field.scalar == Scalar::Bool ||
                         (field.scalar == Scalar::Float) == (value.scalar == Scalar::Float);
   if (!converts || field.columns != value.columns || field.rows != value.rows) {
      fail("'{}' is a {}, not a {}", field.name, type_name(field.scalar, field.columns, field.rows),
           type_name(value.scalar, value.columns, value.rows));
   }
}

void store(device::Memory buffer, glsl::Leaf leaf, const UniformValue& value)
{
   check_type(*leaf.field, value);
   if (leaf.field->scalar_bytes != 4)
      unsupported("setting '{}', which is not of a 32-bit type", leaf.field->name);
   for (uint32_t i = 0; i < value.columns * value.rows; ++i) {
      uint32_t bits = value.bits[i];
      if (leaf.field->scalar == Scalar::Bool)
         bits = value.scalar == Scalar::Float ? std::bit_cast<float>(bits) != 0 : bits != 0;
      const uint32_t offset =
         leaf.offset + leaf.field->component_offset(i / value.rows, i % value.rows);
      if (!buffer.contains(offset, 4))
         fail("that part of '{}' lies past the end of its buffer", leaf.field->name);
      buffer.store(offset, 4, bits);
   }
}

UniformValue float_value(float value)
{
   return {.bits = {std::bit_cast<uint32_t>(value)}};
}

UniformValue identity(uint32_t size)
{
   UniformValue matrix{Scalar::Float, size, size};
   for (uint32_t i = 0; i < size; ++i)
      matrix.bits[i * size + i] = std::bit_cast<uint32_t>(1.0F);
   return matrix;
}

} // namespace

Uniforms::Uniforms(const glsl::ProgramInterface& interface, MemoryBudget& memory)
   : interface_(interface), default_buffer_(memory.allocate(interface.default_uniforms.size()))
{
   std::ranges::copy(interface.default_uniforms, default_buffer().bytes);
   for (const Resource& resource : interface.resources) {
      ResourceState& state = state_.emplace_back();
      for (uint32_t i = 0; i < resource.descriptor.count; ++i) {
         state.units.push_back(resource.gl_binding ? *resource.gl_binding + i : 0);
         if (resource.kind == Resource::Kind::UniformBlock)
            state.blocks.push_back(memory.allocate(align_up(resource.bytes, 16)));
      }
   }
   set_built_ins();
}

void Uniforms::set_built_ins()
{
   for (const glsl::Field& uniform : interface_.uniforms) {
      if (!uniform.name.starts_with("gl_") || uniform.name == "gl_DepthRange")
         continue;
      if (uniform.columns == 1)
         unsupported("the fixed-function state {}", uniform.name);
      for (const glsl::Leaf leaf : glsl::all_leaves(uniform))
         store(default_buffer(), leaf, identity(uniform.columns));
   }
   set_in_default_block("gl_DepthRange.far", float_value(1));
   set_in_default_block("gl_DepthRange.diff", float_value(1));
}

void Uniforms::set_projection(const std::array<float, 16>& matrix)
{
   for (const glsl::Field& uniform : interface_.uniforms) {
      if (!uniform.name.starts_with("gl_") || uniform.name.find("Projection") == std::string::npos)
         continue;
      if (!uniform.name.ends_with("Matrix"))
         unsupported("the fixed-function state {}", uniform.name);
      set_in_default_block(uniform.name,
                           {Scalar::Float, 4, 4, std::bit_cast<std::array<uint32_t, 16>>(matrix)});
   }
}

void Uniforms::describe_blended_target(device::Format format)
{
   const bool holds_floats = format_info(format).channels[0].encoding == device::Encoding::Sfloat;
   set_in_default_block(glsl::blend_unclamped_uniform,
                        {.scalar = Scalar::Bool, .bits = {holds_floats}});
}

void Uniforms::read_assignment(Scanner& in)
{
   UniformValue value = read_type(in);
   const std::string_view path = in.word("the uniform's name");
   for (uint32_t i = 0; i < value.columns * value.rows; ++i)
      value.bits[i] = read_bits(in, value.scalar);

   if (set_in_default_block(path, value))
      return;
   for (size_t resource = 0; resource < state_.size(); ++resource) {
      if (set_in_resource(resource, path, value))
         return;
   }
   fail("the program has no uniform '{}'", path);
}

bool Uniforms::set_in_default_block(std::string_view path, const UniformValue& value)
{
   bool found = false;
   for (const glsl::Field& uniform : interface_.uniforms) {
      const std::optional<glsl::Leaf> leaf = glsl::find_leaf(uniform, path);
      if (!leaf)
         continue;
      found = true;
      check_type(*leaf->field, value);
      if (leaf->field->scalar == Scalar::SamplerIndex)
         set_struct_sampler(*leaf, value.bits[0]);
      else
         store(default_buffer(), *leaf, value);
   }
   return found;
}

void Uniforms::set_struct_sampler(glsl::Leaf leaf, uint32_t unit)
{
   for (size_t i = 0; i < state_.size(); ++i) {
      const glsl::DescriptorRange& descriptor = interface_.resources[i].descriptor;
      if (descriptor.set == glsl::sampler_set && descriptor.binding == leaf.field->sampler_binding)
         state_[i].units[default_buffer().load(leaf.offset, 4)] = unit;
   }
}

bool Uniforms::set_in_resource(size_t index, std::string_view path, const UniformValue& value)
{
   const Resource& resource = interface_.resources[index];
   if (resource.kind == Resource::Kind::Sampler || resource.kind == Resource::Kind::Image) {
      const std::optional<glsl::Leaf> leaf = glsl::find_leaf(resource.field, path);
      if (!leaf)
         return false;
      check_type({.name = resource.field.name, .scalar = Scalar::SamplerIndex}, value);
      state_[index].units[leaf->offset] = value.bits[0];
      return true;
   }

   const std::string prefix = resource.has_instance_name ? resource.field.name + "." : "";
   if (resource.kind != Resource::Kind::UniformBlock || !path.starts_with(prefix))
      return false;
   for (const glsl::Field& member : resource.field.members) {
      const std::optional<glsl::Leaf> leaf = glsl::find_leaf(member, path.substr(prefix.size()));
      if (!leaf)
         continue;
      const uint32_t element = resource.field.dimensions.empty() ? 0 : block_element_;
      if (element >= resource.descriptor.count)
         fail("the array of blocks '{}' has no element {}", resource.field.name, element);
      store(block(index, element), *leaf, value);
      return true;
   }
   return false;
}

} // namespace halfpipe::scripts::piglit
