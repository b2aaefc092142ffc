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

Extent lay_out_scalar(const Module& module, uint32_t type, Field& field)
{
   const Words operands = module.operands(type);
   if (module.opcode(type) == Op::OpTypeBool)
      field.scalar = Scalar::Bool;
   else if (module.opcode(type) == Op::OpTypeInt)
      field.scalar = operands[2] ? Scalar::Int : Scalar::Uint;
   else if (module.opcode(type) != Op::OpTypeFloat)
      unsupported("'{}' is an image or a counter inside a struct", field.name);

   const uint32_t bytes = field.scalar == Scalar::Bool ? 4 : operands[1] / 8;
   if (bytes == 8 && field.scalar == Scalar::Float)
      unsupported("'{}' needs 64-bit floats (fp64)", field.name);
   field.scalar_bytes = bytes;
   return {bytes, bytes};
}

Extent lay_out_array(Module& module, uint32_t type, Field& field)
{
   const size_t depth = field.dimensions.size();
   field.dimensions.emplace_back();
   const Extent element = lay_out(module, module.operands(type)[1], field);

   // glslang lets a uniform share the array type of a block, stride and all.
   const std::optional<uint32_t> given = module.decoration({type}, Decoration::ArrayStride);
   const uint32_t stride = given.value_or(align_up(element.bytes, vec4_bytes));
   if (!given)
      module.decorate({type}, Decoration::ArrayStride, stride);
   if (stride < element.bytes)
      unsupported("'{}' has the type of a more tightly packed array in a block", field.name);

   const uint32_t length = module.array_length(type);
   field.dimensions[depth] = {length, stride};
   return {checked_size(uint64_t{length} * stride, field), vec4_bytes};
}

Extent lay_out_struct(Module& module, uint32_t type, Field& field)
{
   uint32_t end = 0;
   for (uint32_t i = 0; i < module.members(type).size(); ++i) {
      const Target target{type, i};
      Field& member = field.members.emplace_back();
      member.name = module.name(target);
      member.row_major = module.decoration(target, Decoration::RowMajor).has_value();
      member.matrix_stride =
         module.decoration(target, Decoration::MatrixStride).value_or(vec4_bytes);
      const Extent extent = lay_out(module, module.members(type)[i], member);

      if (const std::optional<uint32_t> binding = module.decoration(target, indexes_samplers)) {
         member.scalar = Scalar::SamplerIndex;
         member.sampler_binding = *binding;
      }

      const std::optional<uint32_t> given = module.decoration(target, Decoration::Offset);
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

} // namespace

Extent lay_out(Module& module, uint32_t type, Field& field)
{
   const Words operands = module.operands(type);
   switch (module.opcode(type)) {
   case Op::OpTypeArray:
   case Op::OpTypeRuntimeArray: return lay_out_array(module, type, field);
   case Op::OpTypeStruct: return lay_out_struct(module, type, field);
   case Op::OpTypeMatrix:
      lay_out(module, operands[1], field);
      field.columns = operands[2];
      return {(field.row_major ? field.rows : field.columns) * field.matrix_stride, vec4_bytes};
   case Op::OpTypeVector: {
      const uint32_t bytes = lay_out_scalar(module, operands[1], field).bytes;
      field.rows = operands[2];
      return {field.rows * bytes, std::bit_ceil(field.rows) * bytes};
   }
   default: return lay_out_scalar(module, type, field);
   }
}

} // namespace halfpipe::glsl
