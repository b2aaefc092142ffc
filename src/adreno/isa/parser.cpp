#include "adreno/isa/parser.h"

#include "adreno/isa/scanner.h"
#include "adreno/isa/syntax.h"
#include "util/error.h"
#include "util/half.h"

#include <bit>
#include <cmath>
#include <utility>

namespace halfpipe::isa {
namespace {

using Kind = Operand::Kind;

struct Mismatch {
   std::string expected;
   std::string_view rest;
};

std::optional<int32_t> read_float(Scanner& text)
{
   const std::optional<float> value = text.real<float>();
   return value ? std::optional(std::bit_cast<int32_t>(*value)) : std::nullopt;
}

std::optional<int32_t> read_half(Scanner& text)
{
   const std::optional<double> value = text.real<double>();
   if (!value)
      return std::nullopt;
   const uint16_t bits = to_half(*value);
   if (std::isfinite(*value) && std::isinf(half_to_float(bits)))
      return std::nullopt;
   return bits | (std::signbit(*value) ? 0x8000 : 0); // to_half drops the sign of a NaN.
}

/// Tries to read a line as one opcode. Only the first mismatch counts; what follows it is noise.
class Parser final : public Syntax {
public:
   Parser(Scanner text, Generation generation) : Syntax(generation), text_(text) {}

   std::string_view label;
   std::optional<Mismatch> mismatch;

   void literal(std::string_view text) override
   {
      if (!text_.accept(text))
         expected(fmt::format("'{}'", text));
   }

   bool flag(std::string_view text, bool) override { return text_.accept_word(text); }

   bool ends_with(std::string_view text, bool) override { return text_.rest().ends_with(text); }

   unsigned choice(std::initializer_list<std::string_view> names, unsigned) override
   {
      const std::string_view* best = nullptr;
      for (const std::string_view& name : names) {
         if ((!best || name.size() > best->size()) && Scanner(text_).accept(name))
            best = &name;
      }
      if (best) {
         text_.accept(*best);
         return best - names.begin();
      }
      std::string list = "one of";
      for (const std::string_view name : names)
         list += fmt::format(" '{}'", name);
      expected(list);
      return 0;
   }

   int64_t number(int64_t, int64_t min, int64_t max) override
   {
      Scanner ahead = text_;
      const std::optional<int64_t> value = ahead.integer();
      if (!value || *value < min || *value > max) {
         expected(fmt::format("a number from {} to {}", min, max));
         return min;
      }
      text_ = ahead;
      return *value;
   }

   int64_t offset(int64_t, int64_t min, int64_t max) override
   {
      const std::string_view rest = text_.rest();
      return rest.starts_with('+') || rest.starts_with('-') ? number(0, min, max) : 0;
   }

   int64_t target(int64_t, int64_t min, int64_t max) override
   {
      label = text_.identifier();
      return label.empty() ? number(0, min, max) : 0;
   }

   void operand(Operand& operand) override
   {
      bool last = text_.accept("(last)");
      const unsigned modifiers = choice({"", "(neg)", "(abs)", "(absneg)"}, 0);
      const bool advances = text_.accept("(r)");
      last = last || text_.accept("(last)"); // Category 3 has it here.
      const bool half = text_.accept("h");
      operand = operand_body();
      operand.last = last;
      operand.half = half;
      operand.neg = modifiers & 1;
      operand.abs = modifiers & 2;
      operand.advances = advances;
   }

   void cat3_operand(Operand& source) override { operand(source); }

   void alias_operand(Operand& value, Type type) override { typed_operand(value, type); }

   void typed_operand(Operand& source, Type type) override
   {
      const bool is_float = type == Type::F16 || type == Type::F32;
      const bool has_mark = Scanner(text_).accept("(r)") || Scanner(text_).accept("(last)");
      if (is_float && !has_mark && text_.accept(type == Type::F16 ? "h(" : "(")) {
         source = Operand::immediate(float_bits(type));
         return literal(")");
      }
      const Scanner start = text_;
      operand(source);
      if (is_float && source.kind == Kind::Immediate) {
         text_ = start;
         expected(type == Type::F16 ? "a float such as h(1.0)" : "a float such as (1.0)");
      }
   }

   void end()
   {
      if (!text_.rest().empty())
         expected("the end of the line");
   }

private:
   void expected(std::string what)
   {
      if (!mismatch)
         mismatch = Mismatch{std::move(what), text_.rest()};
   }

   /// The number of `INDEX.COMPONENT`.
   int32_t component_number(int max_index)
   {
      const int64_t index = number(0, 0, max_index);
      literal(".");
      return 4 * index + choice({"x", "y", "z", "w"}, 0);
   }

   Operand relative(Kind kind)
   {
      const Operand operand = Operand::make(kind, offset(0, -512, 511));
      literal(">");
      return operand;
   }

   Operand operand_body()
   {
      if (text_.accept("r<a0.x"))
         return relative(Kind::RelativeRegister);
      if (text_.accept("c<a0.x"))
         return relative(Kind::RelativeConst);
      if (text_.accept("r"))
         return Operand::reg(component_number(63));
      if (text_.accept("c"))
         return Operand::constant(component_number(511));
      if (text_.accept("a1.x"))
         return Operand::reg(reg::a1);
      if (text_.accept("a"))
         return Operand::reg(reg::a0 + component_number(0));
      if (text_.accept("p"))
         return Operand::reg(reg::p0 + component_number(0));
      if (text_.accept("up")) {
         Operand predicate = Operand::reg(reg::p0 + component_number(0));
         predicate.scalar = true;
         return predicate;
      }
      for (size_t i = 0; i < float_names.size(); ++i) {
         if (text_.accept(float_names[i]))
            return Operand::make(Kind::FloatTable, i);
      }
      return integer_operand();
   }

   Operand integer_operand()
   {
      Scanner ahead = text_;
      const bool bracketed = ahead.accept("(");
      if (!ahead.integer() || (bracketed && !ahead.accept(")")))
         expected("a register, a constant, an integer or a float of the table");
      text_.accept("(");
      const auto value = static_cast<int32_t>(number(0, INT32_MIN, UINT32_MAX));
      text_ = ahead;
      return Operand::immediate(value);
   }

   int32_t float_bits(Type type)
   {
      if (text_.rest().starts_with("0x"))
         return static_cast<int32_t>(number(0, 0, type == Type::F32 ? UINT32_MAX : UINT16_MAX));
      Scanner ahead = text_;
      const std::optional<int32_t> bits = type == Type::F32 ? read_float(ahead) : read_half(ahead);
      if (bits)
         text_ = ahead;
      else
         expected("a float within the type's range");
      return bits.value_or(0);
   }

   Scanner text_;
};

uint8_t read_count(Scanner& text, std::string_view flag)
{
   const std::optional<uint64_t> count = text.unsigned_integer();
   if (!count || *count > UINT8_MAX || !text.accept(")"))
      fail("expected a small count and ')' after '({}'", flag);
   return *count;
}

/// The flags before the mnemonic, in any order.
Instruction read_leading_flags(Scanner& text)
{
   Instruction in;
   while (true) {
      if (text.accept("(sy)"))
         in.sy = true;
      else if (text.accept("(ss)"))
         in.ss = true;
      else if (text.accept("(eq)"))
         in.eq = true;
      else if (text.accept("(jp)"))
         in.jp = true;
      else if (text.accept("(eolm)"))
         in.eolm = true;
      else if (text.accept("(eogm)"))
         in.eogm = true;
      else if (text.accept("(sat)"))
         in.sat = true;
      else if (text.accept("(ul)"))
         in.ul = true;
      else if (text.accept("(nop)")) // Mesa prints this on a dot product that has none.
         in.nops = 0;
      else if (text.accept("(nop"))
         in.nops = read_count(text, "nop");
      else if (text.accept("(rpt"))
         in.repeat = read_count(text, "rpt");
      else
         return in;
   }
}

/// Undoes what Mesa 24.3's text shows in a misleading way.
void normalize(Instruction& in)
{
   if (shows_nops_as_marks(in.opcode) && !in.repeat) {
      in.nops |= in.src[0].advances | in.src[1].advances << 1;
      in.src[0].advances = false;
      in.src[1].advances = false;
   }
   // The second source is always a full register, so it tells the two spellings apart.
   if (in.opcode == Opcode::sad_s32 && in.src[1].half)
      reverse_sad_widths(in);
}

} // namespace

ParsedInstruction parse_instruction(std::string_view line, Generation generation)
{
   Scanner text(line);
   const Instruction flags = read_leading_flags(text);
   const std::string_view start = text.rest();
   const std::string_view family = Scanner(text).identifier();

   // A mnemonic's dots look like those of its suffixes, so try each that starts with this word.
   Mismatch furthest = {.rest = start};
   for (unsigned i = 0; i < opcode_count; ++i) {
      Instruction in = flags;
      in.opcode = static_cast<Opcode>(i);
      const std::string_view name = mnemonic(in.opcode);
      if (name.substr(0, name.find('.')) != family)
         continue;
      Parser parser(text, generation);
      spell(parser, in);
      parser.end();
      if (!parser.mismatch) {
         normalize(in);
         return {in, parser.label};
      }
      if (parser.mismatch->rest.size() < furthest.rest.size())
         furthest = std::move(*parser.mismatch);
   }

   if (furthest.expected.empty())
      fail("unknown instruction '{}'", start.substr(0, start.find_first_of(" \t")));
   if (furthest.rest.empty())
      fail("expected {} at the end of '{}'", furthest.expected, line);
   fail("expected {} at '{}'", furthest.expected, furthest.rest);
}

} // namespace halfpipe::isa
