// The SPIR-V variable for each of the IR's. One that the application or another stage can see is
// the source's own. The rest are declared anew, when they are first asked for, with the types that
// the passes have left them.

#pragma once

#include "compiler/nir/shader.h"
#include "compiler/spirv/origins.h"
#include "compiler/spirv/writer/type_table.h"

namespace halfpipe::spirv {

class Variables {
public:
   struct Variable {
      uint32_t id = 0;
      uint32_t pointer_type = 0;
   };

   Variables(const nir::Shader& shader, const Origins& origins, Declarations& declarations);

   const Variable& operator[](nir::VariableId id);
   /// The source's type for one that the IR has, with its layout.
   uint32_t source_type(nir::TypeId type);

   /// The OpVariable instructions that start the function.
   const Words& locals() const { return locals_; }
   /// The private and workgroup variables that have been asked for.
   const std::vector<uint32_t>& globals() const { return globals_; }

private:
   Variable reuse(const nir::Variable& variable, uint32_t id);
   Variable declare(const nir::Variable& variable);
   uint32_t plain_type(nir::TypeId id);
   uint32_t make_plain_type(nir::TypeId id);
   uint32_t plain_struct(const nir::Type& type);
   uint32_t initializer(nir::TypeId id, std::span<const uint64_t> bits);
   bool holds_floats(nir::TypeId id) const;

   const nir::Shader& shader_;
   const Origins& origins_;
   Declarations& declarations_;
   TypeTable types_;
   IdVector<nir::VariableId, Variable> variables_;
   IdVector<nir::TypeId, uint32_t> plain_types_;
   Words locals_;
   std::vector<uint32_t> globals_;
};

} // namespace halfpipe::spirv
