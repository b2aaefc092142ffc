// Appends machine instructions, and makes their operands legal.
//
// A Source says where a value can be read, which need not be a register. So immediates, constants
// and modifiers cost nothing by themselves. Only when an instruction cannot encode one is it
// *materialized*: put into a register by an instruction of its own.
//
//    a = fneg x
//    b = fmul a, 2.0       ->      b = mul.f -x 2.0
//    store a                       t = absneg.f -x;  stg t

#pragma once

#include "adreno/compiler/mir.h"
#include "adreno/nir/constant_file.h"

namespace halfpipe::adreno {

struct Source {
   enum class Kind : uint8_t { Undefined, Register, Immediate, Const, Shared };

   Kind kind = Kind::Undefined;
   bool half = false;
   bool neg = false; ///< Of a float, as is `abs`.
   bool abs = false;
   bool inverted = false; ///< Of a boolean, which is 0 or 1.
   /// A half constant whose word holds a 32-bit float. Float instructions can read only this kind
   /// of half constant, and other instructions only the other kind.
   bool stored_as_f32 = false;
   /// The register has no other use, so the instruction that defines it may be changed.
   bool single_use = false;
   uint32_t bits = 0; ///< The immediate, or the number of the value, constant or shared register.

   static Source immediate(uint32_t bits, bool half = false)
   {
      return {.kind = Kind::Immediate, .half = half, .bits = half ? bits & 0xffff : bits};
   }
   static Source constant(uint32_t word, bool half = false)
   {
      return {.kind = Kind::Const, .half = half, .bits = word};
   }

   bool is_register() const { return kind == Kind::Register; }
   bool is_immediate() const { return kind == Kind::Immediate; }
   bool is_plain() const { return !neg && !abs && !inverted; }
   Value value() const { return Value(bits); }

   Source plain() const
   {
      Source result = *this;
      result.neg = result.abs = result.inverted = false;
      return result;
   }
   /// The same source, for a caller that may use it more than once.
   Source multi_use() const
   {
      Source result = *this;
      result.single_use = false;
      return result;
   }

   friend bool operator==(const Source&, const Source&) = default;
};

inline bool is_shift_and_mask(Opcode opcode)
{
   return opcode >= Opcode::shrm && opcode <= Opcode::andg;
}

Source negated(Source source);
Source absolute(Source source);
Source inverted(Source source);

/// A condition in a predicate register.
struct Predicate {
   Value value;
   bool inverted = false;
};

class Emitter {
public:
   Emitter(Function& function, ConstantFile& constants, const isa::GpuInfo& gpu);

   Function& function;
   ConstantFile& constants;
   const isa::GpuInfo& gpu;
   uint32_t line = 0;

   void move_to(BlockId block);
   BlockId block() const { return block_; }
   InstrId emit(Draft& draft);

   /// A source that is marked `single_use`.
   Source as_source(Value value) const;
   Vector new_vector(unsigned length, bool half);
   /// The instruction that defines a register source, if it has one result and is not a macro.
   Instr* definition(const Source& source);

   /// A register that holds the source with its modifiers applied.
   Value in_register(const Source& source);
   Vector in_registers(std::span<const Source> sources);

   /// Categories 2 to 4. The result has the width of the sources.
   Source alu(Opcode opcode, Source a);
   Source alu(Opcode opcode, Source a, Source b);
   Source alu(Opcode opcode, Source a, Source b, Source c);
   Source alu(Opcode opcode, Source a, uint32_t b)
   {
      return alu(opcode, a, Source::immediate(b, a.half));
   }
   /// Gives a half boolean.
   Source compare(Opcode opcode, isa::Condition condition, Source a, Source b);
   Source saturate(Source source);
   Source convert(Source source, isa::Type from, isa::Type to,
                  isa::Round round = isa::Round::Default);
   /// These convert between 16 and 32 bits. Where they can, they fold that into the definition.
   Source resize_float(Source source, bool half);
   Source resize_integer(Source source, bool half, bool is_signed = false);
   Source resize_boolean(Source source, bool half);

   /// Puts the condition in p0.x to p0.w, by `number`.
   Predicate predicate(Source condition, int number);
   /// Loads a0.x with the half `index` plus `bias`, unless it holds that already.
   Value index_register(const Source& index, int32_t bias = 0);
   /// Loads a1.x with an immediate, unless it holds that already.
   Value descriptor_register(uint32_t bits);

private:
   struct Materialized {
      Source source;
      Value value;
      uint32_t last_use = 0;
   };

   Value materialize(const Source& source);
   Materialized* find_materialized(const Source& source);
   Source finish_alu(Draft& draft, bool half);
   std::optional<Source> in_scalar_steps(Opcode opcode, Source a, Source b, Source c);
   bool set_immediate(Operand& operand, const Source& source, const isa::OpcodeInfo& info) const;
   bool set_constant(Draft& draft, unsigned slot, const Source& source);
   bool set_relative_constant(Draft& draft, unsigned slot, const Source& source);
   void set_register(Draft& draft, unsigned slot, const Source& source);
   bool saves_move_as_constant(const Source& source);
   Value at_other_width(Value value);
   Source narrowed(const Source& source);
   Source with_result_width(const Source& source, bool half);

   BlockId block_;
   std::vector<Materialized> materialized_;
   IdVector<Value, Value> other_width_; ///< The same value at the other width, if that exists.
   Source a0_source_;
   int32_t a0_bias_ = 0;
   Value a0_;
   uint32_t a1_bits_ = 0;
   Value a1_;
};

} // namespace halfpipe::adreno
