// Makes and takes apart the types and constants of the module that is being written. Each is named
// by its id.

#pragma once

#include "compiler/nir/enums.h"
#include "compiler/spirv/writer/declarations.h"

namespace halfpipe::spirv {

class TypeTable {
public:
   explicit TypeTable(Declarations& declarations) : declarations_(declarations) {}

   uint32_t scalar(nir::BaseType base, unsigned bit_size);
   /// For a length of 1, the scalar itself.
   uint32_t vector(uint32_t scalar, uint32_t length);
   uint32_t pointer(spv::StorageClass storage, uint32_t pointee);

   uint32_t constant(uint32_t scalar, uint64_t bits);
   uint32_t constant_composite(uint32_t type, WordSpan parts);
   uint32_t null(uint32_t type);
   uint32_t undef(uint32_t type);

   bool has_16bit_integers() const
   {
      return declarations_.source.has_capability(spv::Capability::Int16);
   }

   spv::Op kind(uint32_t type) const { return declarations_[type].op(); }
   bool is_pointer(uint32_t type) const { return kind(type) == spv::Op::OpTypePointer; }
   bool is_composite(uint32_t type) const;
   /// Of a scalar, or of those in a vector or a matrix. None for any other type.
   std::optional<nir::BaseType> base(uint32_t type) const;
   bool is_integer(uint32_t type) const { return kind(type) == spv::Op::OpTypeInt; }
   /// The scalar of a vector or a matrix, and any other type itself.
   uint32_t component(uint32_t type) const;

   spv::StorageClass storage(uint32_t pointer) const;
   uint32_t pointee(uint32_t pointer) const;

   uint32_t num_children(uint32_t composite) const;
   uint32_t child(uint32_t composite, uint32_t index) const;
   /// As many as a value has in the IR.
   uint32_t num_scalars(uint32_t type) const;

   /// The member or element that holds one of a composite's scalars.
   struct Part {
      uint32_t index = 0;
      uint32_t type = 0;
      uint32_t first_scalar = 0;
   };
   Part part_at(uint32_t composite, uint32_t scalar) const;
   /// The type of that scalar.
   uint32_t scalar_at(uint32_t type, uint32_t scalar) const;

private:
   Declarations& declarations_;
};

} // namespace halfpipe::spirv
