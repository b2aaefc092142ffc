#include "adreno/isa/printer.h"

#include "adreno/isa/scanner.h"
#include "adreno/isa/syntax.h"
#include "util/bits.h"
#include "util/error.h"
#include "util/half.h"

#include <cmath>
#include <iterator>

namespace halfpipe::isa {
namespace {

using Kind = Operand::Kind;

class Printer final : public Syntax {
public:
   Printer(std::string& out, PrintStyle style) : Syntax(style.generation), out_(out), style_(style)
   {
   }

   template <typename... Args>
   void print(fmt::format_string<Args...> format, Args&&... args)
   {
      // Not format_to: Clang and GCC mangle its body in fmt 9 differently, so it would not link.
      out_ += fmt::format(format, std::forward<Args>(args)...);
   }

   void literal(std::string_view text) override { out_ += text; }

   bool flag(std::string_view text, bool present) override
   {
      if (present)
         out_ += text;
      return present;
   }

   bool ends_with(std::string_view, bool present) override { return present; }

   unsigned choice(std::initializer_list<std::string_view> names, unsigned index) override
   {
      out_ += index < names.size() ? names.begin()[index] : "?";
      return index;
   }

   int64_t number(int64_t value, int64_t, int64_t) override
   {
      print("{}", value);
      return value;
   }

   int64_t offset(int64_t value, int64_t, int64_t) override
   {
      if (value)
         print("{:+}", value);
      return value;
   }

   int64_t target(int64_t value, int64_t, int64_t) override
   {
      if (style_.label)
         print("l{}", *style_.label);
      else
         print("{}", value);
      return value;
   }

   void operand(Operand& operand) override
   {
      flag("(last)", operand.last);
      print_modifiers(operand);
      print_body(operand, "<a0.x>");
   }

   void cat3_operand(Operand& operand) override
   {
      print_modifiers(operand);
      flag("(last)", operand.last);
      Operand shown = operand;
      shown.half &= operand.kind != Kind::Immediate;
      print_body(shown, "<a0.x + 0>");
   }

   void alias_operand(Operand& value, Type type) override
   {
      if (value.kind != Kind::Immediate || type == Type::F16 || type == Type::F32)
         return typed_operand(value, type);
      print("{}({:#x})", is_half(type) ? "h" : "", static_cast<uint32_t>(value.value));
   }

   void typed_operand(Operand& source, Type type) override
   {
      if (source.kind != Kind::Immediate)
         return operand(source);
      const auto bits = static_cast<uint32_t>(source.value);
      switch (type) {
      case Type::F16: return print("h({})", float_text(half_to_float(bits), bits, 0x7e00));
      case Type::F32:
         return print("({})", float_text(std::bit_cast<float>(bits), bits, 0x7fc00000));
      case Type::S16: return print("{}", sign_extend(bits, 16));
      case Type::S32: return print("{}", source.value);
      case Type::U32: return bits > 4096 ? print("{:#x}", bits) : print("{}", bits);
      default: return print("{}", bits);
      }
   }

private:
   /// "nan" reads back as `plain_nan`, so any other NaN is exact only as its bits.
   std::string float_text(float value, uint32_t bits, uint32_t plain_nan) const
   {
      if (style_.exact_floats && std::isnan(value))
         return bits == plain_nan ? "nan" : fmt::format("{:#x}", bits);
      std::string text = fmt::format("{:f}", value);
      if (style_.exact_floats && Scanner(text).real<float>() != value)
         text = fmt::format("{}", value);
      return text;
   }

   void print_modifiers(const Operand& operand)
   {
      choice({"", "(neg)", "(abs)", "(absneg)"}, operand.neg + 2 * operand.abs);
      flag("(r)", operand.advances);
   }

   void print_body(const Operand& operand, std::string_view zero_offset)
   {
      flag("h", operand.half);
      flag("u", operand.scalar);
      const int32_t value = operand.value;
      switch (operand.kind) {
      case Kind::None: return literal("?");
      case Kind::Register: return print_register(value);
      case Kind::Const: return print("c{}.{}", value >> 2, component_names[value & 3]);
      case Kind::Immediate: return operand.half ? print("({})", value) : print("{}", value);
      case Kind::FloatTable:
         return literal(static_cast<size_t>(value) < float_names.size() ? float_names[value] : "?");
      case Kind::RelativeRegister:
      case Kind::RelativeConst:
         literal(operand.kind == Kind::RelativeConst ? "c" : "r");
         return value ? print("<a0.x + {}>", value) : literal(zero_offset);
      }
   }

   void print_register(int32_t number)
   {
      const char component = component_names[number & 3];
      switch (number & ~3) {
      case reg::a0: return print("a0.{}", component);
      case reg::p0: return print("p0.{}", component);
      default: return print("r{}.{}", number >> 2, component);
      }
   }

   std::string& out_;
   PrintStyle style_;
};

} // namespace

void print_instruction(std::string& out, Instruction in, PrintStyle style)
{
   if (shows_nops_as_marks(in.opcode) && !in.repeat) {
      in.src[0].advances = in.nops & 1;
      in.src[1].advances = in.nops & 2;
      in.nops = 0;
   }

   Printer printer(out, style);
   printer.flag("(sy)", in.sy);
   printer.flag("(ss)", in.ss);
   printer.flag("(eq)", in.eq);
   printer.flag("(jp)", in.jp);
   printer.flag("(eolm)", in.eolm);
   printer.flag("(eogm)", in.eogm);
   printer.flag("(sat)", in.sat);
   if (in.repeat && in.opcode != Opcode::movmsk)
      printer.print("(rpt{})", in.repeat);
   if (in.nops)
      printer.print("(nop{}) ", in.nops);
   printer.flag("(ul)", in.ul);
   spell(printer, in);
}

void print_operand(std::string& out, Operand operand)
{
   Printer(out, {}).operand(operand);
}

} // namespace halfpipe::isa
