#pragma once

#include "compiler/nir/op_info.h"
#include "util/small_vector.h"

namespace halfpipe::nir {

using Values = SmallVector<Value, 4>;

/// The result of an instruction: `components` scalars of one size.
struct Shape {
   unsigned bit_size = 0;
   unsigned components = 0;
};

template <typename T>
constexpr uint32_t to_word(T index)
{
   if constexpr (requires { index.index; })
      return index.index;
   else if constexpr (requires { index.bits; })
      return index.bits;
   else
      return static_cast<uint32_t>(index);
}

/// Lives in the shader's arena, so a reference to one stays valid while more are made.
struct Instr {
   Op op{};
   uint8_t bit_size = 0;
   /// With one, the instruction is itself the scalar. With more, `extract` reads them.
   uint8_t num_components = 0;
   Flags flags;
   uint16_t num_sources = 0;
   SourcePosition position;
   BlockId block; ///< None for constants and undefs.
   /// The sources, and after them the indices, each in the `index` field of a Value.
   Value* operands = nullptr;

   const OpInfo& info() const { return nir::info(op); }
   bool is(Trait trait) const { return info().traits.has(trait); }
   bool is_alu() const { return nir::is_alu(op); }
   Shape shape() const { return {bit_size, num_components}; }

   std::span<Value> sources() { return {operands, num_sources}; }
   std::span<const Value> sources() const { return {operands, num_sources}; }
   Value& source(unsigned i) { return assert(i < num_sources), operands[i]; }
   Value source(unsigned i) const { return assert(i < num_sources), operands[i]; }
   /// The values of a store, or the arguments of a call.
   std::span<const Value> variadic_sources() const { return sources().subspan(info().num_sources); }

   bool has_index(Index index) const { return index_position(op, index) >= 0; }
   uint32_t& word(Index index) const
   {
      assert(has_index(index));
      return operands[num_sources + index_position(op, index)].index;
   }

   // A getter and a setter for each index: base(), set_base() and so on.
#define HALFPIPE_NIR_ACCESSORS(name, Type)                                                         \
   Type name() const { return static_cast<Type>(word(Index::name)); }                              \
   void set_##name(Type value) { word(Index::name) = to_word(value); }
   HALFPIPE_NIR_INDICES(HALFPIPE_NIR_ACCESSORS)
#undef HALFPIPE_NIR_ACCESSORS

   bool is_constant() const { return op == Op::constant; }
   /// The bits of a constant, zero-extended.
   uint64_t bits() const
   {
      assert(is_constant());
      return operands[0].index | uint64_t{operands[1].index} << 32;
   }
};
static_assert(sizeof(Instr) <= 24);

} // namespace halfpipe::nir
