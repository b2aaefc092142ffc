#include "compiler/spirv/carrier.h"
#include "compiler/spirv/interface.h"

namespace halfpipe::spirv {
namespace {

using Kind = Type::Kind;
using nir::TypeId;

TypeId scalar_type(Context& c, const Type& type)
{
   const bool is_double = type.has_doubles && c.carrier;
   return c.shader.types.scalar(is_double ? nir::BaseType::Float : type.base_type(), type.bit_size);
}

TypeId handle_type(Context& c, const Type& type)
{
   if (type.kind == Kind::Sampler)
      return c.shader.types.opaque({.kind = nir::Type::Kind::Sampler});
   const bool is_combined = type.kind == Kind::SampledImage;
   const Type& image = is_combined ? *type.element : type;
   const bool is_typed = image.element->kind == Kind::Scalar;
   const bool is_attachment = image.dim == spv::Dim::SubpassData;
   return c.shader.types.opaque({
      .kind = is_combined ? nir::Type::Kind::SampledImage : nir::Type::Kind::Image,
      .base = is_typed ? image.element->base_type() : nir::BaseType::Float,
      .bit_size = is_typed ? image.element->bit_size : uint8_t{32},
      .dim = image.image_dim(),
      .is_array_image = image.is_arrayed,
      .is_storage_image = image.is_storage && !is_combined && !is_attachment,
      .is_input_attachment = is_attachment,
   });
}

TypeId matrix_type(Context& c, const Type& type, Layout layout, const Decorations& outer)
{
   nir::Types& types = c.shader.types;
   if (!outer.is_row_major)
      return types.matrix(memory_type(c, *type.element, layout), type.length, outer.matrix_stride);
   const TypeId scalar = scalar_type(c, type);
   const uint32_t bytes = type.bit_size / 8;
   const uint32_t row_stride = outer.matrix_stride ? outer.matrix_stride : type.length * bytes;
   return types.matrix(types.vector(scalar, type.element->length, row_stride), type.length, bytes);
}

TypeId array_type(Context& c, const Type& type, Layout layout, const Decorations& outer)
{
   const uint32_t stride = c.module.is_kernel() ? type.element->kernel_size : type.stride;
   return c.shader.types.array(memory_type(c, *type.element, layout, outer), type.length,
                               layout == Layout::Explicit ? stride : 0);
}

TypeId struct_type(Context& c, const Type& type, Layout layout)
{
   std::vector<nir::Member> members;
   members.reserve(type.length);
   bool has_offsets = layout == Layout::Explicit;
   for (const Type::Member& member : std::span(type.members, type.length)) {
      const Decorations& decorations = member.decorations;
      has_offsets &= decorations.offset || c.module.is_kernel();
      members.push_back({.name = std::string(decorations.member_name),
                         .type = memory_type(c, *member.type, layout, decorations),
                         .offset = decorations.offset.value_or(member.kernel_offset),
                         .relaxed = decorations.relaxed,
                         .interface = interface_of(decorations)});
   }
   nir::Types& types = c.shader.types;
   return has_offsets ? types.structure(std::move(members), type.is_block)
                      : types.tight_structure(std::move(members));
}

TypeId make(Context& c, const Type& type, Layout layout, const Decorations& outer)
{
   if (layout == Layout::Descriptor && type.kind != Kind::Array) {
      if (!type.is_handle())
         fail("an image or a sampler cannot stand in a struct");
      return handle_type(c, type);
   }
   nir::Types& types = c.shader.types;
   switch (type.kind) {
   case Kind::Void: return types.scalar(nir::BaseType::Uint, 8);
   case Kind::Matrix: return matrix_type(c, type, layout, outer);
   case Kind::Array: return array_type(c, type, layout, outer);
   case Kind::Struct: return struct_type(c, type, layout);
   default: {
      const TypeId scalar = scalar_type(c, type);
      return type.num_scalars == 1 ? scalar : types.vector(scalar, type.num_scalars);
   }
   }
}

} // namespace

TypeId memory_type(Context& c, const Type& type, Layout layout, const Decorations& outer)
{
   const bool has_matrix_layout = layout == Layout::Explicit &&
                                  (outer.matrix_stride || outer.is_row_major) &&
                                  type.without_arrays().kind == Kind::Matrix;
   if (has_matrix_layout) {
      c.work.charge(type.depth * sizeof(nir::Type) / sizeof(nir::Value));
      return make(c, type, layout, outer);
   }
   TypeId& known = type.in_memory[static_cast<unsigned>(layout)];
   if (!known)
      known = make(c, type, layout, {});
   if (c.carrier)
      c.carrier->origins.types.at_or_grow(known) = type.id;
   return known;
}

} // namespace halfpipe::spirv
