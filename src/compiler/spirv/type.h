// SPIR-V's types, and the IR types that they take in memory.

#pragma once

#include "compiler/spirv/decorations.h"

#include <map>

namespace halfpipe::spirv {

class Context;

/// What the scalars of a scalar, a vector or a matrix are.
enum class Scalar : uint8_t { None, Bool, Int, Float };

/// One SPIR-V type has an IR type for each of these.
enum class Layout : uint8_t {
   Tight,      ///< Layout decorations mean nothing. A pointer or an image is a 64-bit integer.
   Explicit,   ///< By the decorations, or in a kernel by the rules of OpenCL C.
   Descriptor, ///< Images, samplers and arrays of them.
};

struct Type {
   enum class Kind : uint8_t {
      Void,
      Scalar,
      Vector,
      Matrix,
      Array,
      Struct,
      Pointer,
      Image,
      Sampler,
      SampledImage,
   };

   struct Member {
      const Type* type = nullptr;
      uint32_t first_scalar = 0;
      uint32_t kernel_offset = 0;
      Decorations decorations;
   };

   Kind kind = Kind::Void;
   Scalar scalar = Scalar::None;
   bool is_signed = false;
   uint8_t bit_size = 0; ///< 64 for pointers and handles; 0 for arrays and structs.
   uint32_t id = 0;

   /// A value is flat: this many scalars, in declaration order. A pointer, a sampler and a
   /// shader's image are one each.
   uint32_t num_scalars = 0;
   /// The scalars and composites in a value. Past limits::value_parts the type has no values.
   uint32_t num_parts = 1;
   uint32_t num_nodes = 1; ///< As limits::type_nodes counts them.
   uint32_t depth = 0;
   /// Equal for types of one structure, apart from signs, decorations and what pointers point to.
   uint32_t shape = 0;
   bool has_handles = false;
   bool has_doubles = false;
   bool has_16bit_scalars = false;
   /// An open specialization constant that gives the length of an array in it, or 0. Such an array
   /// counts as unsized.
   uint32_t sized_by = 0;

   /// For an image, its texels' scalar; for a sampled one, that image.
   const Type* element = nullptr;
   uint32_t length = 0; ///< Of elements or members; 0 for an unsized array.
   uint32_t stride = 0; ///< The ArrayStride of an array or a pointer.
   const Member* members = nullptr;
   bool is_block = false;
   bool is_buffer_block = false;

   uint32_t kernel_size = 0;
   uint32_t kernel_alignment = 1;

   spv::StorageClass storage{};
   uint32_t pointee_id = 0; ///< Only an id, since a struct may point to itself.

   spv::Dim dim{};
   bool is_arrayed = false;
   bool is_multisampled = false;
   bool is_storage = false;
   nir::Access image_access;

   mutable std::array<nir::TypeId, 3> in_memory; ///< By Layout, once made.

   bool is_scalar_or_vector() const { return kind == Kind::Scalar || kind == Kind::Vector; }
   bool is_composite() const { return kind >= Kind::Vector && kind <= Kind::Struct; }
   bool is_handle() const { return kind >= Kind::Image; }
   bool is_struct() const { return kind == Kind::Struct; }

   /// Member or element `i`, which must exist.
   const Type& child(uint32_t i) const { return is_struct() ? *members[i].type : *element; }
   uint32_t first_scalar_of(uint32_t i) const
   {
      return is_struct() ? members[i].first_scalar : i * element->num_scalars;
   }
   const Type& without_arrays() const
   {
      return kind == Kind::Array ? element->without_arrays() : *this;
   }

   nir::BaseType base_type() const;
   nir::ImageDim image_dim() const;
};

/// Gives out Type::shape.
class Shapes {
public:
   /// For a type whose children have theirs.
   uint32_t number(const Type& type);

private:
   std::map<std::vector<uint32_t>, uint32_t> numbers_;
};

/// The type that the current instruction declares.
Type read_type(Context& c);

/// `outer` has the decorations of the member or variable of this type, which give the layout of a
/// matrix.
nir::TypeId memory_type(Context& c, const Type& type, Layout layout, const Decorations& outer = {});

} // namespace halfpipe::spirv
