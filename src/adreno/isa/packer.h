// Puts fields into a word, for the generated encoder. Unpacker is its mirror image.

#pragma once

#include "adreno/isa/layout.h"
#include "util/bits.h"

namespace halfpipe::isa {

struct Packer {
   uint64_t word = 0;
   Generation generation = Generation::A6xx;
   const char* problem = nullptr; ///< Why the word is of no use.

   void require(bool condition, const char* otherwise)
   {
      if (!condition) [[unlikely]]
         problem = otherwise;
   }

   void put(Bits bits, int64_t value)
   {
      require(static_cast<uint64_t>(value) >> bits.width() == 0, "a number does not fit its field");
      word |= (value & bit_mask(bits.low_width)) << bits.low;
      word |= (value >> bits.low_width & bit_mask(bits.high_width)) << bits.high;
   }

   void put_signed(Bits bits, int64_t value)
   {
      require(sign_extend(value, bits.width()) == value, "a number does not fit its field");
      put(bits, value & bit_mask(bits.width()));
   }

   void reg(const Operand& operand, Bits bits, bool half);
   /// A register of either width, and a bit that is set if it is full.
   void sized_register(const Operand& operand, Bits bits, unsigned full_bit);
   void immediate(const Operand& operand, Bits bits);
   void register_or_immediate(const Operand& operand, Bits bits, unsigned immediate_bit, bool half);
   void register_or_constant(const Operand& operand, Bits bits, unsigned constant_bit);
   void predicate(const Operand& operand, unsigned low);
   void width(const Instruction& in, Bits bits);

   void move_destination(const Operand& operand, bool half);
   void move_source(const Instruction& in);
   void address_source(const Instruction& in);
   /// The two sources of movs.
   void broadcast_source(const Instruction& in);
   void fiber(const Operand& operand);

   void alu_destination(const Operand& operand, bool half_sources);
   /// On the 7xx, the numbers of a0 stand for up0 here.
   void cat2_destination(const Operand& operand, bool half_sources);
   void alu_source(const Operand& operand, unsigned low, bool half);
   void cat3_source(const Operand& operand, unsigned low, bool half, Cat3Source takes);
   /// The repeat and the (r) of the first `sources` sources, or the nops that share their bits.
   void delay(const Instruction& in, unsigned second_bit, unsigned sources);

   /// Categories 5 and 6 cannot name an address register or a predicate.
   void ordinary_registers(const Instruction& in);
   void texture_descriptor(const Instruction& in);
   void const_destination(const Instruction& in);
   void resource(const Instruction& in);
   /// The type of an atomic that may have 64 bits.
   void wide_type(const Instruction& in);

   void alias_type(const Instruction& in);
   void alias_value(const Instruction& in);

private:
   void require_plain(const Operand& operand);
   void last_use(const Operand& operand, unsigned low);
   void stored_source(const Operand& operand, unsigned low, bool half);
   void typed_source(const Operand& operand, Type type);
};

/// Generated from the table.
Packer pack(const Instruction& in, Generation generation);

} // namespace halfpipe::isa
