#include "compiler/spirv/type.h"

#include "compiler/spirv/context.h"
#include "util/bits.h"

#include <algorithm>
#include <memory>

namespace halfpipe::spirv {
namespace {

using enum spv::Op;
using Kind = Type::Kind;

constexpr uint32_t pointer_bytes = 8;

uint32_t saturated_parts(uint64_t count)
{
   return std::min<uint64_t>(count, limits::value_parts + 1);
}

uint32_t checked_bytes(uint64_t bytes)
{
   if (bytes > nir::Types::max_type_bytes)
      fail("a type of {} bytes passes the limit of {}", bytes, nir::Types::max_type_bytes);
   return bytes;
}

Type leaf(Kind kind, Scalar scalar, unsigned bit_size)
{
   const uint32_t bytes = scalar == Scalar::Bool ? 4 : bit_size / 8;
   return {.kind = kind,
           .scalar = scalar,
           .bit_size = static_cast<uint8_t>(bit_size),
           .num_scalars = 1,
           .has_handles = kind >= Kind::Image,
           .has_doubles = scalar == Scalar::Float && bit_size == 64,
           .has_16bit_scalars = bytes == 2,
           .kernel_size = bytes,
           .kernel_alignment = bytes};
}

Type read_int(Instruction in)
{
   if (in[0] < 8 || in[0] > 64 || !std::has_single_bit(in[0]))
      fail("there are no {}-bit integers", in[0]);
   Type type = leaf(Kind::Scalar, Scalar::Int, in[0]);
   type.is_signed = in[1] != 0;
   return type;
}

Type read_float(const Context& c)
{
   if (c.in.num_operands() > 1)
      c.refuse("floats in another encoding than IEEE 754's");
   if (c.in[0] != 16 && c.in[0] != 32 && c.in[0] != 64)
      fail("there are no {}-bit floats", c.in[0]);
   return leaf(Kind::Scalar, Scalar::Float, c.in[0]);
}

void add_children(Type& type, const Type& child, uint32_t count)
{
   if (child.kind == Kind::Void)
      fail("a composite cannot hold void");
   type.num_scalars = saturated_parts(type.num_scalars + uint64_t{count} * child.num_scalars);
   type.num_parts = saturated_parts(type.num_parts + uint64_t{count} * child.num_parts);
   type.depth = std::max(type.depth, child.depth + 1);
   type.has_handles |= child.has_handles;
   type.has_doubles |= child.has_doubles;
   type.has_16bit_scalars |= child.has_16bit_scalars;
   type.sized_by = std::max(type.sized_by, child.sized_by);
   type.num_nodes += child.num_nodes;
   if (type.num_nodes > limits::type_nodes)
      fail("a type passes the limit of {} members, with those of its members", limits::type_nodes);
}

Type sequence(Kind kind, const Type& element, uint32_t length)
{
   Type type{.kind = kind, .element = &element, .length = length};
   add_children(type, element, length);
   type.kernel_size = checked_bytes(uint64_t{length} * element.kernel_size);
   type.kernel_alignment = element.kernel_alignment;
   if (kind != Kind::Array) {
      type.scalar = element.scalar;
      type.is_signed = element.is_signed;
      type.bit_size = element.bit_size;
   }
   return type;
}

Type read_vector(Context& c)
{
   const Type& scalar = c.type(c.in[0]);
   const uint32_t length = c.in[1];
   const bool is_long = c.module.is_kernel() && (length == 8 || length == 16);
   if (scalar.kind != Kind::Scalar)
      fail("a vector is made of scalars");
   if (!is_long && (length < 2 || length > 4))
      fail("a vector cannot have {} components", length);
   Type type = sequence(Kind::Vector, scalar, length);
   type.kernel_size = type.kernel_alignment = std::bit_ceil(type.kernel_size);
   return type;
}

Type read_matrix(Context& c)
{
   const Type& column = c.type(c.in[0]);
   if (column.kind != Kind::Vector || column.scalar != Scalar::Float || column.length > 4 ||
       c.in[1] < 2 || c.in[1] > 4)
      fail("a matrix is made of 2 to 4 vectors of floats");
   return sequence(Kind::Matrix, column, c.in[1]);
}

bool is_specialized(spv::Op op)
{
   return op == OpSpecConstant || op == OpSpecConstantOp;
}

Type read_array(Context& c)
{
   const uint32_t sized_by = c.in.op() == OpTypeArray ? c.open_cause(c.in[1]) : 0;
   const bool is_sized = c.in.op() == OpTypeArray && !sized_by;
   uint64_t length = is_sized ? c.constant(c.in[1]) : 0;
   // Applications specialize to nothing the arrays that a variant does not use, and drivers allow
   // it.
   if (is_sized && length == 0 && is_specialized(c.module.definition(c.in[1]).op()))
      length = 1;
   if (is_sized && (length == 0 || length > INT32_MAX))
      fail("an array cannot have {} elements", length);
   Type type = sequence(Kind::Array, c.type(c.in[0]), length);
   type.stride = decorations_of(c.module, c.in.result_id()).array_stride;
   type.sized_by = std::max(type.sized_by, sized_by);
   if (!is_sized)
      type.num_parts = limits::value_parts + 1;
   return type;
}

Type read_struct(Context& c)
{
   const uint32_t count = c.in.num_operands();
   const Decorations own = decorations_of(c.module, c.in.result_id());
   const std::vector<Decorations> decorations =
      member_decorations(c.module, c.in.result_id(), count);
   auto* members = c.arena.allocate_array<Type::Member>(count);
   Type type{.kind = Kind::Struct,
             .length = count,
             .members = members,
             .is_block = own.is_block,
             .is_buffer_block = own.is_buffer_block};
   for (uint32_t i = 0; i < count; ++i) {
      const Type& member = c.type(c.in[i]);
      const uint32_t alignment = own.is_packed ? 1 : member.kernel_alignment;
      const uint32_t offset = align_up(type.kernel_size, alignment);
      std::construct_at(members + i,
                        Type::Member{&member, type.num_scalars, offset, decorations[i]});
      add_children(type, member, 1);
      type.kernel_size = checked_bytes(uint64_t{offset} + member.kernel_size);
      type.kernel_alignment = std::max(type.kernel_alignment, alignment);
   }
   type.kernel_size = align_up(type.kernel_size, type.kernel_alignment);
   return type;
}

Type read_pointer(const Context& c)
{
   Type type = leaf(Kind::Pointer, Scalar::None, pointer_bytes * 8);
   type.storage = c.in.as<spv::StorageClass>(0);
   type.pointee_id = c.in[1];
   type.stride = decorations_of(c.module, c.in.result_id()).array_stride;
   return type;
}

nir::Access image_access(spv::AccessQualifier qualifier)
{
   switch (qualifier) {
   case spv::AccessQualifier::ReadOnly: return nir::AccessFlag::NonWritable;
   case spv::AccessQualifier::WriteOnly: return nir::AccessFlag::NonReadable;
   default: return {};
   }
}

Type read_image(Context& c)
{
   using enum spv::Dim;
   constexpr uint32_t for_sampling = 1;

   Type type = leaf(Kind::Image, Scalar::None, pointer_bytes * 8);
   type.element = &c.type(c.in[0]);
   type.dim = c.in.as<spv::Dim>(1);
   type.is_arrayed = c.in[3] != 0;
   type.is_multisampled = c.in[4] != 0;
   type.is_storage = c.in[5] != for_sampling;
   if (c.in.num_operands() > 7)
      type.image_access = image_access(c.in.as<spv::AccessQualifier>(7));

   const Type& texel = *type.element;
   if (texel.kind != Kind::Void && (texel.kind != Kind::Scalar || texel.scalar == Scalar::Bool))
      fail("an image holds integers or floats");
   if (texel.bit_size == 64 && !c.carrier)
      c.refuse("64-bit images");
   const bool is_2d = type.dim == Dim2D || type.dim == SubpassData;
   const bool has_layers = type.dim == Dim1D || type.dim == Dim2D || type.dim == Cube;
   if (type.dim > SubpassData || (type.is_multisampled && !is_2d) ||
       (type.is_arrayed && !has_layers))
      fail("there is no such kind of image");
   // A kernel's image travels with its channel order and type, which no instruction can ask for.
   type.num_scalars = c.module.is_kernel() ? 2 : 1;
   type.kernel_size = type.num_scalars * pointer_bytes;
   return type;
}

Type read_sampled_image(Context& c)
{
   Type type = leaf(Kind::SampledImage, Scalar::None, pointer_bytes * 8);
   type.element = &c.type(c.in[0]);
   if (type.element->kind != Kind::Image)
      fail("%{} is not an image type", c.in[0]);
   type.num_scalars = 2;
   type.kernel_size = 2 * pointer_bytes;
   return type;
}

Type read_by_opcode(Context& c)
{
   switch (c.in.op()) {
   case OpTypeVoid: return {};
   case OpTypeBool: return leaf(Kind::Scalar, Scalar::Bool, 1);
   case OpTypeInt: return read_int(c.in);
   case OpTypeFloat: return read_float(c);
   case OpTypeVector: return read_vector(c);
   case OpTypeMatrix: return read_matrix(c);
   case OpTypeArray:
   case OpTypeRuntimeArray: return read_array(c);
   case OpTypeStruct: return read_struct(c);
   case OpTypeOpaque: return {.kind = Kind::Struct};
   case OpTypePointer: return read_pointer(c);
   case OpTypeImage: return read_image(c);
   case OpTypeSampler: return leaf(Kind::Sampler, Scalar::None, pointer_bytes * 8);
   case OpTypeSampledImage: return read_sampled_image(c);
   // A copy is complete once it has been issued, so its event carries nothing.
   case OpTypeEvent: return leaf(Kind::Scalar, Scalar::Int, 64);
   case OpTypeFunction: break;
   default:
      if (name_of(c.in.op()).starts_with("OpType"))
         c.refuse_opcode();
   }
   fail("%{} is not a type that a value can have", c.in.result_id());
}

} // namespace

nir::BaseType Type::base_type() const
{
   switch (scalar) {
   case Scalar::Bool: return nir::BaseType::Bool;
   // The IR has no doubles, so an integer keeps the place of one.
   case Scalar::Float: return has_doubles ? nir::BaseType::Uint : nir::BaseType::Float;
   default: return is_signed ? nir::BaseType::Int : nir::BaseType::Uint;
   }
}

nir::ImageDim Type::image_dim() const
{
   switch (dim) {
   case spv::Dim::Dim1D: return nir::ImageDim::D1;
   case spv::Dim::Dim3D: return nir::ImageDim::D3;
   case spv::Dim::Cube: return nir::ImageDim::Cube;
   case spv::Dim::Buffer: return nir::ImageDim::Buffer;
   default: return is_multisampled ? nir::ImageDim::D2Multisample : nir::ImageDim::D2;
   }
}

uint32_t Shapes::number(const Type& type)
{
   std::vector<uint32_t> key;
   key.reserve(type.is_struct() ? 1 + type.length : 5);
   const auto add = [&](auto... parts) { (key.push_back(static_cast<uint32_t>(parts)), ...); };
   add(type.kind);
   switch (type.kind) {
   case Kind::Void:
   case Kind::Sampler: break;
   case Kind::Scalar: add(type.scalar, type.bit_size); break;
   case Kind::Vector:
   case Kind::Matrix:
   case Kind::Array:
   case Kind::SampledImage: add(type.element->shape, type.length); break;
   case Kind::Pointer: add(type.storage); break;
   case Kind::Image: add(type.dim, type.is_arrayed, type.is_multisampled, type.is_storage); break;
   case Kind::Struct:
      for (uint32_t i = 0; i < type.length; ++i)
         add(type.child(i).shape);
      break;
   }
   return numbers_.try_emplace(std::move(key), numbers_.size()).first->second;
}

Type read_type(Context& c)
{
   Type type = read_by_opcode(c);
   if (type.depth > limits::declaration_depth)
      fail("types nest past the limit of {}", limits::declaration_depth);
   type.id = c.in.result_id();
   type.shape = c.shapes.number(type);
   return type;
}

} // namespace halfpipe::spirv
