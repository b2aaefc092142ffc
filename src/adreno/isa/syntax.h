// The text of an instruction, described once for both directions.
//
// The generated `spell` walks over the parts of an instruction's text, and hands each part's value
// to a Syntax. The disassembler's prints the value and returns it. The assembler's ignores it, and
// returns what it reads.

#pragma once

#include "adreno/isa/instruction.h"

#include <initializer_list>
#include <string_view>

namespace halfpipe::isa {

inline constexpr std::string_view component_names = "xyzw";

/// In the order of float_table.
inline constexpr std::array<std::string_view, float_table.size()> float_names = {
   "(0.0)",  "(0.5)",       "(1.0)",     "(2.0)",        "(e)",        "(pi)",
   "(1/pi)", "(1/log2(e))", "(log2(e))", "(1/log2(10))", "(log2(10))", "(4.0)",
};

class Syntax {
public:
   explicit Syntax(Generation generation) : generation(generation) {}
   virtual ~Syntax() = default;

   const Generation generation;

   virtual void literal(std::string_view text) = 0;
   /// A whole word, or a mark, that is there or not.
   virtual bool flag(std::string_view text, bool present) = 0;
   /// Looks ahead to the end of the line. It neither prints nor takes anything.
   virtual bool ends_with(std::string_view text, bool present) = 0;
   /// The assembler takes the longest name that fits.
   virtual unsigned choice(std::initializer_list<std::string_view> names, unsigned index) = 0;
   virtual int64_t number(int64_t value, int64_t min, int64_t max) = 0;
   /// With its sign, and nothing for zero.
   virtual int64_t offset(int64_t value, int64_t min, int64_t max) = 0;
   virtual int64_t target(int64_t value, int64_t min, int64_t max) = 0;
   virtual void operand(Operand& operand) = 0;
   virtual void cat3_operand(Operand& operand) = 0;
   /// The source of a move, whose type says how an immediate is written.
   virtual void typed_operand(Operand& operand, Type type) = 0;
   /// As typed_operand, but an integer is hexadecimal and in brackets.
   virtual void alias_operand(Operand& operand, Type type) = 0;

   // Parts that are made of those above.
   void unmarked_operand(Operand& operand, bool half);
   void predicate(Operand& operand);
   void lanes(Instruction& in);
   void move_source(Instruction& in);
   void address_source(Instruction& in);
   void broadcast_source(Instruction& in);
   void fiber(Operand& operand);
   unsigned mask(unsigned mask);
   void bindless_table(Instruction& in);
   void descriptor_mode(Instruction& in);
   void texture_descriptor(Instruction& in);
   void scaled_index(Instruction& in);
   void const_destination(Instruction& in);
   void resource(Instruction& in);
   void wide_type(Instruction& in);
   void alias_type(Instruction& in);
   void alias_value(Instruction& in);
   /// "rt1.y", for 4 * attachment + component.
   int64_t color_component(int64_t value, int64_t min, int64_t max);
};

/// Everything from the mnemonic on. Generated from the table.
void spell(Syntax& io, Instruction& in);

/// Whether the text shows the opcode's nops as the (r) marks whose bits they take.
constexpr bool shows_nops_as_marks(Opcode opcode)
{
   return opcode == Opcode::bary_f || opcode == Opcode::flat_b;
}

/// Mesa 24.3 prints every width of sad.s32 the wrong way round. This turns the true operands into
/// those of that text, or back.
void reverse_sad_widths(Instruction& in);

} // namespace halfpipe::isa
