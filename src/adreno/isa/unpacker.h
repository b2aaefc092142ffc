// Takes fields out of a word, for the generated decoder; packer.h explains each. Nothing is
// checked here: a word is valid if packing the result gives it back.

#pragma once

#include "adreno/isa/layout.h"
#include "util/bits.h"

#include <optional>

namespace halfpipe::isa {

struct Unpacker {
   uint64_t word = 0;
   Generation generation = Generation::A6xx;

   uint32_t get(Bits bits) const
   {
      return (word >> bits.low & bit_mask(bits.low_width)) |
             (word >> bits.high & bit_mask(bits.high_width)) << bits.low_width;
   }

   int32_t get_signed(Bits bits) const { return sign_extend(get(bits), bits.width()); }

   void reg(Operand& operand, Bits bits, bool half) const;
   void sized_register(Operand& operand, Bits bits, unsigned full_bit) const;
   void immediate(Operand& operand, Bits bits) const;
   void register_or_immediate(Operand& operand, Bits bits, unsigned immediate_bit, bool half) const;
   void register_or_constant(Operand& operand, Bits bits, unsigned constant_bit) const;
   void predicate(Operand& operand, unsigned low) const;

   void move_destination(Operand& operand, bool half) const;
   void move_source(Instruction& in) const;
   void address_source(Instruction& in) const { move_source(in); }
   void broadcast_source(Instruction& in) const { move_source(in); }
   void fiber(Operand& operand) const;

   void alu_destination(Operand& operand, bool half_sources) const;
   void cat2_destination(Operand& operand, bool half_sources) const;
   void alu_source(Operand& operand, unsigned low, bool half) const;
   void cat3_source(Operand& operand, unsigned low, bool half, Cat3Source takes) const;
   void delay(Instruction& in, unsigned second_bit, unsigned sources) const;

   void texture_descriptor(Instruction& in) const;
   void const_destination(Instruction& in) const;
   void resource(Instruction& in) const;
   void wide_type(Instruction& in) const;

   void alias_type(Instruction& in) const;
   void alias_value(Instruction& in) const;

private:
   Operand stored_source(unsigned low, uint32_t tag, bool half) const;
};

/// Generated from the table. Nothing if no opcode has the word's fixed bits.
std::optional<Instruction> unpack(uint64_t word, Generation generation);

} // namespace halfpipe::isa
