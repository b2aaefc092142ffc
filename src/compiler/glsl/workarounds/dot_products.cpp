// GL_EXT_integer_dot_product, which older releases of glslang lack. Each overload is declared as
// the SPIR-V instruction that it is, by means of GL_EXT_spirv_intrinsics.

#include "compiler/glsl/rewriting.h"
#include "compiler/glsl/workarounds/workarounds.h"

#include <fmt/format.h>

namespace halfpipe::glsl {
namespace {

using spv::Capability;
using spv::Op;

constexpr std::string_view extension = "GL_EXT_integer_dot_product";
constexpr std::string_view functions[] = {"dotEXT", "dotAccSatEXT", "dotPacked4x8EXT",
                                          "dotPacked4x8AccSatEXT"};

/// The signed and the unsigned form of a type.
struct Types {
   std::string with_sign;
   std::string without_sign;
};

struct Family {
   std::string_view name;
   Types factors;
   Types results;
   Capability capability;

   bool is_packed() const { return capability == Capability::DotProductInput4x8BitPacked; }
   bool saturates() const { return name.ends_with("AccSatEXT"); }
};

/// `swaps` is for an unsigned factor before a signed one. SPIR-V has only the other order.
std::string overload(const Family& family, Op op, const std::string& left, const std::string& right,
                     bool swaps = false)
{
   const bool is_unsigned = op == Op::OpUDot || op == Op::OpUDotAccSat;
   const std::string& result = is_unsigned ? family.results.without_sign : family.results.with_sign;
   const std::string sum = family.saturates() ? fmt::format(", highp {} c", result) : "";
   const std::string instruction = fmt::format("{}instruction_{}", hidden_prefix, unsigned(op));
   std::string code;
   if (!swaps) {
      code =
         fmt::format("spirv_instruction(extensions = [\"SPV_KHR_integer_dot_product\"], "
                     "capabilities = [{}, {}], id = {}) highp {} {}(highp {} a, highp {} b{}{});",
                     unsigned(Capability::DotProduct), unsigned(family.capability), unsigned(op),
                     result, instruction, left, right, sum,
                     family.is_packed() ? ", spirv_literal highp int format" : "");
   }
   return code + fmt::format("highp {} {}(highp {} a, highp {} b{}) {{ return {}({}{}{}); }}",
                             result, family.name, left, right, sum, instruction,
                             swaps ? "b, a" : "a, b", family.saturates() ? ", c" : "",
                             family.is_packed() ? ", 0" : "");
}

std::string overloads(const Family& family)
{
   const auto& [with_sign, without_sign] = family.factors;
   const bool saturates = family.saturates();
   const Op mixed = saturates ? Op::OpSUDotAccSat : Op::OpSUDot;
   return overload(family, saturates ? Op::OpSDotAccSat : Op::OpSDot, with_sign, with_sign) +
          overload(family, saturates ? Op::OpUDotAccSat : Op::OpUDot, without_sign, without_sign) +
          overload(family, mixed, with_sign, without_sign) +
          overload(family, mixed, without_sign, with_sign, true);
}

std::string declarations_of(Unit& unit, std::string_view name)
{
   const Types words{"int", "uint"};
   if (name.starts_with("dotPacked"))
      return overloads({name, words, words, Capability::DotProductInput4x8BitPacked});

   std::string code;
   for (const unsigned bits : {8, 16, 32, 64}) {
      const std::string_view sized_types = "GL_EXT_shader_explicit_arithmetic_types";
      if (bits != 32 && !enables(unit, sized_types) &&
          !enables(unit, fmt::format("{}_int{}", sized_types, bits)))
         continue;
      const std::string size = bits == 32 ? "" : std::to_string(bits);
      for (const unsigned length : {2, 3, 4}) {
         code += overloads(
            {name,
             {fmt::format("i{}vec{}", size, length), fmt::format("u{}vec{}", size, length)},
             bits == 64 ? Types{"int64_t", "uint64_t"} : words,
             bits == 8 && length == 4 ? Capability::DotProductInput4x8Bit
                                      : Capability::DotProductInputAll});
      }
   }
   return code;
}

} // namespace

void offer_dot_products(Unit& unit)
{
   if (!unit.may_mention(extension) || !unit.hide_name(extension))
      return;
   unit.preamble += fmt::format("#define {} 1\n", extension);
   // Hidden, so that they do not clash with those of a glslang that has them.
   for (const std::string_view name : functions)
      unit.hide_name(name);
}

void declare_dot_products(Unit& unit)
{
   if (!unit.may_mention(extension) || !enables(unit, extension))
      return;
   const Tokens& code = unit.expanded_code();
   std::string declarations;
   for (const std::string_view name : functions) {
      const auto calls = [&](const Token& token) { return own_spelling(token.text) == name; };
      if (std::ranges::any_of(code, calls))
         declarations += declarations_of(unit, name);
   }
   if (declarations.empty())
      return;
   unit.preamble += "#extension GL_EXT_spirv_intrinsics : enable\n";
   TextEdits edits(unit.expanded_text());
   edits.insert_before(code[0], inserted_code(unit, declarations));
   unit.rewrite(edits);
}

} // namespace halfpipe::glsl
