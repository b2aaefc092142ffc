// Appends instructions and control flow at the end of a block, simplifying as it goes: it folds
// constants, applies exact rules, and reuses an equal value that dominates the cursor. So a method
// may return an older value, and may leave dead instructions behind.

#pragma once

#include "compiler/nir/available_values.h"
#include "compiler/nir/rules/matcher.h"

namespace halfpipe::nir {

/// The flags that an instruction of this opcode and size can have.
Flags meaningful_flags(const Instr& instr);

class Builder {
public:
   enum class Style : uint8_t {
      Simplify,
      Verbatim, ///< Builds exactly what it is told.
   };

   /// Has no cursor until move_to().
   explicit Builder(Shader& shader, Style style = Style::Simplify);

   Shader& shader;
   /// New instructions take these. Flags that mean nothing for an opcode are dropped.
   Flags flags;
   SourcePosition position;
   rules::Context rule_context;

   Instr& operator[](Value value) { return shader[value]; }
   unsigned size_of(Value value) const { return shader[value].bit_size; }

   // The cursor.

   void move_to(BlockId block);
   BlockId block() const { return block_; }
   /// False after a break, and after a construct that nothing leaves. Nothing may be built then.
   bool reachable() const { return reachable_; }

   // Constants.

   Value imm(uint64_t bits, unsigned bit_size = 32) { return shader.constant(bits, bit_size); }
   Value imm_float(double value, unsigned bit_size = 32);
   Value imm_bool(bool value) { return imm(value, 1); }
   Value undef(unsigned bit_size) { return shader.undef(bit_size); }
   /// A constant of the size of `like`.
   Value imm_like(Value like, uint64_t bits) { return imm(bits, size_of(like)); }
   Value imm_float_like(Value like, double value) { return imm_float(value, size_of(like)); }

   // Instructions.

   Value alu(Op op, Value a, Value b = {}, Value c = {}, Value d = {});
   /// Any instruction. The prototype is copied, and keeps its own flags and position.
   Value add(const Instr& prototype);
   /// Puts back an instruction that was taken out of its block, as it is.
   void keep(Value value)
   {
      assert(reachable_);
      shader[value].block = block_;
      shader[block_].instrs.push_back(value);
   }
   /// Puts it back unless something simpler or equal exists, and returns which value stands for it.
   Value simplify_or_keep(Value value);

   Value extract(Value vector, unsigned component);
   /// Each result of an instruction, as a scalar.
   Values components(Value vector);

#include "compiler/nir/builder_methods.inc"

   Value fsub(Value a, Value b) { return fadd(a, fneg(b)); }
   /// Changes size, or for equal sizes returns the value.
   Value u2u(Value value, unsigned bit_size)
   {
      return convert(value, BaseType::Uint, {BaseType::Uint, uint8_t(bit_size)});
   }
   Value i2i(Value value, unsigned bit_size)
   {
      return convert(value, BaseType::Int, {BaseType::Int, uint8_t(bit_size)});
   }
   Value f2f(Value value, unsigned bit_size)
   {
      return convert(value, BaseType::Float, {BaseType::Float, uint8_t(bit_size)});
   }
   /// The plain conversion. Integers are extended by the sign of `from`; to Bool is "not zero".
   Value convert(Value value, BaseType from, AluType to);

   Value deref_var(VariableId variable);
   Value deref_struct(Value parent, uint32_t member);
   Value deref_array(Value parent, Value index);
   /// Member or element `index`.
   Value deref_child(Value parent, uint32_t index);
   Values load_deref(Value deref, Access access = {});
   Value store_deref(Value deref, std::span<const Value> values, Access access = {});

   // Control flow. The IR is well formed at every step: a new arm already falls through to the
   // block after its construct, and a new loop already repeats.

   ConstructId push_if(Value condition);
   void push_else(ConstructId branch);
   ConstructId push_loop();
   ConstructId push_scope();
   /// Moves to the block after the construct.
   void pop(ConstructId construct);
   void break_from(ConstructId construct);
   void break_if(Value condition, ConstructId construct);

   /// A phi in the current block, with a source for each predecessor. After an if with no breaks
   /// in it, those are the arm for true and then the arm for false.
   Value phi(std::span<const Value> sources);
   Value phi(Value a, Value b) { return phi(std::array{a, b}); }
   /// A phi at the top of the current loop. It keeps its value until set_next() gives another.
   Value loop_phi(Value initial);
   void set_next(Value loop_phi, Value next);

private:
   Value intrinsic(Op op, Shape shape, std::initializer_list<Value> sources,
                   std::span<const Value> more_sources, std::initializer_list<uint32_t> indices);
   ConstructId push(Construct::Kind kind, Value condition);
   Value simplify(const Instr& instr);
   template <typename Make>
   Value find_or_append(const Instr& instr, Make make);

   Style style_;
   BlockId block_;
   bool reachable_ = false;
   AvailableValues available_;
};

} // namespace halfpipe::nir
