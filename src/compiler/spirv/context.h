// The state of one translation, and the checked accessors through which all ids, types and operands
// are read. Whatever passes them has the sizes that the builder needs.

#pragma once

#include "compiler/nir/builder.h"
#include "compiler/spirv/size_limits.h"
#include "compiler/spirv/type.h"

namespace halfpipe::spirv {

using nir::Builder;
using nir::Op;
using nir::Value;
using Scalars = std::span<const Value>;
using ScalarList = SmallVector<Value, 16>;

/// What an id stands for.
struct Operand {
   enum class Form : uint8_t {
      Unread,
      Type,
      Other,    ///< A string or an instruction set; `detail` holds what is known of it.
      Plain,    ///< Its scalars. Pointers and handles among them need a cast before use.
      Constant, ///< Likewise. `detail` is 1 + the variable that holds a copy, or 0.
      Deref,    ///< A pointer or a handle whose scalars are derefs of its own type.
      Global,   ///< A pointer to the variable `detail`, or that sampler. It has no deref yet.
      InMemory, ///< A large aggregate. Its one scalar is a deref of memory that nothing changes.
      BuiltIn,  ///< A pointer into the system value `detail`. Its scalar is an index, or none.
      Texel,    ///< A pointer to a texel: image, x, y, z and sample. `detail` is the image's type.
   };

   const Type* type = nullptr;
   const Value* scalars = nullptr;
   uint32_t detail = 0;
   Form form = Form::Unread;
   nir::Access access;
};

class Carrier;
class MathLibrary;

class Context {
public:
   Context(const Module& module, nir::Shader& shader, Builder::Style style,
           std::span<const SpecConstant> specialization);

   const Module& module;
   nir::Shader& shader;
   const Builder::Style style;
   const std::span<const SpecConstant> specialization;
   Arena arena;
   Shapes shapes;
   Work work;

   Instruction in; ///< The one being read, which an error names.
   nir::FunctionId function;
   /// The freedoms of an instruction with no decoration.
   nir::Flags default_flags;
   bool has_explicit_workgroup_layout = false;
   /// Helper invocations must take part in every subgroup operation of a fragment shader.
   bool helpers_join_subgroups = false;
   Conventions conventions = Conventions::Vulkan;
   /// Of a kernel.
   nir::VariableId push_constants;
   MathLibrary* math = nullptr;
   /// Set if the shader will be written as SPIR-V again.
   Carrier* carrier = nullptr;

   /// While a constant is being read, this is a builder that only folds.
   Builder& builder() { return *builder_; }
   bool in_constant() const { return builder_ == &folder_; }
   void begin(Instruction instruction);
   /// For an expansion whose steps need all 32 bits, whatever its result does.
   void keep_precision() { builder_->flags = builder_->flags.without(nir::Flag::Relaxed); }
   void set_position(uint32_t file_id, uint32_t line);

   // Ids. Types, constants and global variables are read when first asked for.

   const Type& type(uint32_t id)
   {
      const Operand& known = entry(id);
      return known.form == Operand::Form::Type ? *known.type : declare_type(id);
   }
   const Type& result_type()
   {
      const Type& result = type(in.type_id());
      check_values_of(result);
      return result;
   }
   const Type& pointee(const Type& pointer);

   Operand& value(uint32_t id)
   {
      Operand& known = entry(id);
      return known.form >= Operand::Form::Plain && !in_constant() ? known : declare_value(id);
   }
   bool has_been_read(uint32_t id) { return entry(id).form != Operand::Form::Unread; }
   /// The entry for a string or an instruction set.
   Operand& other(uint32_t id, spv::Op definition);
   /// The value of a constant integer, zero-extended.
   uint64_t constant(uint32_t id);

   Scalars scalars(const Operand& operand)
   {
      const bool is_flat = operand.form <= Operand::Form::Deref;
      return is_flat ? Scalars(operand.scalars, operand.type->num_scalars) : flatten(operand);
   }

   // Operands of the current instruction, by position.

   Operand& arg(uint32_t i) { return value(in[i]); }
   /// With the structure of `expected`, and if it is a logical pointer, with that of its pointee.
   Operand& arg(uint32_t i, const Type& expected);
   /// A scalar or a vector of that kind. A count or a size of 0 takes any.
   Scalars arg(uint32_t i, Scalar kind, uint32_t count, unsigned bit_size = 0);
   Value scalar_arg(uint32_t i, Scalar kind) { return arg(i, kind, 1)[0]; }
   /// A signed integer, as 32 or 64 bits.
   Value index_arg(uint32_t i);

   // Its result.

   /// The result's type, which must be a scalar or a vector of that kind.
   const Type& result_type(Scalar kind);
   void define(Scalars scalars, Operand::Form form = Operand::Form::Plain, nir::Access access = {});
   void define(Value scalar) { define(Scalars(&scalar, 1)); }
   /// Takes everything but the type from `operand`, unchecked.
   void define(const Operand& operand);

   /// Defines the result component by component, from leading operands that have one size.
   void map(Scalar kind, Op op);
   void map(Scalar kind, Value (*compute)(Builder&, Value));
   void map(Scalar kind, Value (*compute)(Builder&, Value, Value));
   void map(Scalar kind, Value (*compute)(Builder&, Value, Value, Value));

   /// Appends a scalar for each of the type's: zeros, or undefs.
   void append_zeros(const Type& type, ScalarList& out);
   void append_undefs(const Type& type, ScalarList& out);
   /// Zero within a constant, which must fold.
   Value undef(unsigned bit_size);
   /// A copy that lasts as long as the context.
   const Value* keep(Scalars scalars);

   /// Adds the size of this type to the work done. Throws if the type cannot have values.
   void charge(const Type& type);
   /// The same for what stays in memory, which may be an array whose length is still to be
   /// specialized.
   void charge_variable(const Type& type);
   /// The specialization constant on which the constant `id` still depends, or 0.
   uint32_t open_cause(uint32_t id) const;

   /// Throws Unsupported: the shader needs `feature`, which the target lacks.
   [[noreturn]] void refuse(std::string_view feature) const;
   [[noreturn]] void refuse_opcode() const;
   /// A double may lie in memory, as long as nothing makes a value of it.
   void check_values_of(const Type& type) const
   {
      if (type.has_doubles && !carrier) [[unlikely]]
         refuse("64-bit floats (fp64)");
   }
   void require_kernel() const;
   void require_fragment_stage() const;
   /// Throws `error` again, with the current instruction and its source position. If the module
   /// has capabilities that are lacking, those are the likely cause, and are named.
   [[noreturn]] void rethrow(const Error& error) const;

private:
   class Declaring;

   Operand& entry(uint32_t id) { return operands_[module.slot(id)]; }
   const Type& declare_type(uint32_t id);
   Operand& declare_value(uint32_t id);
   Operand& open_constant(uint32_t id);
   Scalars flatten(const Operand& operand);
   bool fits(Scalars scalars, const Type& type) const;
   template <unsigned count, typename Compute>
   void map_operands(Scalar kind, Compute compute);

   std::vector<Operand> operands_; ///< By the module's slots.
   Builder code_;
   Builder folder_;
   Builder* builder_ = &code_;
   uint32_t declaration_depth_ = 0;
};

/// Calls `visit` with the bit size of each scalar of a value.
template <typename Visit>
void for_each_scalar(const Type& type, Visit&& visit)
{
   for (uint32_t i = 0; type.bit_size && i < type.num_scalars; ++i)
      visit(type.bit_size);
   for (uint32_t i = 0; !type.bit_size && i < type.length; ++i)
      for_each_scalar(type.child(i), visit);
}

} // namespace halfpipe::spirv
