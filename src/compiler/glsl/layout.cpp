#include "compiler/glsl/layout.h"

#include "util/bits.h"
#include "util/error.h"

#include <algorithm>

namespace halfpipe::glsl {
namespace {

using spv::Decoration;
using spv::Op;

constexpr uint32_t vec4_bytes = 16;
constexpr uint64_t max_bytes = 1U << 27;

uint32_t checked_size(uint64_t bytes, const Field& field)
{
   if (bytes > max_bytes)
      unsupported("'{}' is larger than {} bytes", field.name, max_bytes);
   return bytes;
}

Extent lay_out_scalar(const Editor& module, uint32_t type, Field& field)
{
   const Instruction operands = module.definition(type);
   if (module.opcode(type) == Op::OpTypeBool)
      field.scalar = Scalar::Bool;
   else if (module.opcode(type) == Op::OpTypeInt)
      field.scalar = operands[1] ? Scalar::Int : Scalar::Uint;
   else if (module.opcode(type) != Op::OpTypeFloat)
      unsupported("'{}' is an image or a counter inside a struct", field.name);

   const uint32_t bytes = field.scalar == Scalar::Bool ? 4 : operands[0] / 8;
   if (bytes == 8 && field.scalar == Scalar::Float)
      unsupported("'{}' needs 64-bit floats (fp64)", field.name);
   field.scalar_bytes = bytes;
   return {bytes, bytes};
}

/// Where the strides of arrays come from.
enum class Strides : uint8_t { Given, Std140 };

Extent lay_out_type(Editor& module, uint32_t& type, Field& field, Strides strides);

/// glslang uses one array type for all the arrays of one shape, even if a block has given it a
/// stride.
uint32_t array_with_stride(Editor& module, uint32_t type, uint32_t element, uint32_t stride)
{
   const Instruction array = module.definition(type);
   const std::optional<uint32_t> given = module.decoration({type}, Decoration::ArrayStride);
   if (element != array[0] || given.value_or(stride) != stride) {
      std::vector<uint32_t> operands = {element};
      if (array.op() == Op::OpTypeArray)
         operands.push_back(array[1]);
      type = module.define(array, array.op(), operands);
   }
   module.decorate({type}, Decoration::ArrayStride, stride);
   return type;
}

Extent lay_out_array(Editor& module, uint32_t& type, Field& field, Strides strides)
{
   const size_t depth = field.dimensions.size();
   field.dimensions.emplace_back();
   uint32_t element = module.definition(type)[0];
   const Extent extent = lay_out_type(module, element, field, strides);
   if (strides == Strides::Std140)
      type = array_with_stride(module, type, element, align_up(extent.bytes, vec4_bytes));

   const uint32_t stride = module.decoration({type}, Decoration::ArrayStride).value_or(0);
   const uint32_t length = module.array_length(type);
   field.dimensions[depth] = {length, stride};
   return {checked_size(uint64_t{length} * stride, field), vec4_bytes};
}

Extent lay_out_struct(Editor& module, uint32_t type, Field& field)
{
   uint32_t end = 0;
   const Instruction members = module.definition(type);
   for (uint32_t i = 0; i < members.num_operands(); ++i) {
      const Target target{type, i};
      Field& member = field.members.emplace_back();
      member.name = module.name(target);
      member.row_major = module.decoration(target, Decoration::RowMajor).has_value();
      member.matrix_stride =
         module.decoration(target, Decoration::MatrixStride).value_or(vec4_bytes);
      const std::optional<uint32_t> given = module.decoration(target, Decoration::Offset);
      uint32_t member_type = members[i];
      const Extent extent =
         lay_out_type(module, member_type, member, given ? Strides::Given : Strides::Std140);
      module.set_operand(members, i, member_type);

      if (const std::optional<uint32_t> binding = module.decoration(target, indexes_samplers)) {
         member.scalar = Scalar::SamplerIndex;
         member.sampler_binding = *binding;
      }

      member.offset = given.value_or(align_up(end, extent.alignment));
      if (!given)
         module.decorate(target, Decoration::Offset, member.offset);
      if (!given && member.columns > 1)
         module.decorate(target, Decoration::MatrixStride, member.matrix_stride);
      end = checked_size(std::max<uint64_t>(end, uint64_t{member.offset} + extent.bytes), field);
      if (!given && !member.members.empty())
         end = align_up(end, vec4_bytes);
   }
   return {end, vec4_bytes};
}

Extent lay_out_vector(const Editor& module, uint32_t type, Field& field)
{
   const Instruction vector = module.definition(type);
   const uint32_t bytes = lay_out_scalar(module, vector[0], field).bytes;
   field.rows = vector[1];
   return {field.rows * bytes, std::bit_ceil(field.rows) * bytes};
}

Extent lay_out_type(Editor& module, uint32_t& type, Field& field, Strides strides)
{
   const Instruction declaration = module.definition(type);
   switch (declaration.op()) {
   case Op::OpTypeArray:
   case Op::OpTypeRuntimeArray: return lay_out_array(module, type, field, strides);
   case Op::OpTypeStruct: return lay_out_struct(module, type, field);
   case Op::OpTypeMatrix:
      lay_out_vector(module, declaration[0], field);
      field.columns = declaration[1];
      return {(field.row_major ? field.rows : field.columns) * field.matrix_stride, vec4_bytes};
   case Op::OpTypeVector: return lay_out_vector(module, type, field);
   default: return lay_out_scalar(module, type, field);
   }
}

} // namespace

Extent lay_out(Editor& module, uint32_t& type, Field& field)
{
   return lay_out_type(module, type, field, Strides::Std140);
}

} // namespace halfpipe::glsl
