// Constants that glslang 12 to 16 fold wrongly, spelled in another way.

#include "compiler/glsl/globals.h"
#include "compiler/glsl/workarounds/workarounds.h"

#include <array>
#include <charconv>
#include <cmath>
#include <set>

namespace halfpipe::glsl {
namespace {

bool is_odd_sized_integer_type(std::string_view word)
{
   if (word.starts_with("uint") || word.starts_with("int"))
      return word.ends_with("_t") && !word.ends_with("32_t");
   return std::ranges::any_of(std::array{"i8vec", "u8vec", "i16vec", "u16vec", "i64vec", "u64vec"},
                              [&](const char* prefix) { return word.starts_with(prefix); });
}

/// Judges constant expressions by their tokens, knowing the constants declared so far.
class OddSizedConstants {
public:
   explicit OddSizedConstants(const Tokens& code) : code_(code) {}

   void note_declaration(size_t keyword)
   {
      for (const Declarator declarator : declarators(code_, keyword)) {
         const std::string_view type = code_[code_.find(keyword, {"=", "["}) - 2];
         if (is_odd_sized_integer_type(type))
            odd_sized_.insert(code_[declarator.name]);
         else if (is_integer_type(type))
            others_.insert(code_[declarator.name]);
      }
   }

   /// Whether the tokens are made of integer constants alone, of which one is not 32 bits wide.
   bool make_up(size_t begin, size_t end) const
   {
      bool found = false;
      for (size_t i = begin; i < end; ++i) {
         const std::string_view word = code_[i];
         const bool is_odd_sized = is_odd_sized_integer_type(word) || odd_sized_.contains(word) ||
                                   (code_.is_number(i) && word.find_first_of("lLsS") != word.npos);
         if (is_float_literal(i) || (code_.is_identifier(i) && !is_odd_sized && !keeps_integers(i)))
            return false;
         found |= is_odd_sized;
      }
      return found;
   }

private:
   static bool is_integer_type(std::string_view word)
   {
      return is_any_of(word, {"int", "uint", "int32_t", "uint32_t"}) || word.starts_with("ivec") ||
             word.starts_with("uvec");
   }

   bool is_float_literal(size_t i) const
   {
      const bool is_hex = code_[i].find_first_of("xX") == 1;
      return code_.is_number(i) && !is_hex && code_[i].find_first_of(".eE") != code_[i].npos;
   }

   bool keeps_integers(size_t i) const
   {
      return is_integer_type(code_[i]) || others_.contains(code_[i]) || code_[i - 1] == "." ||
             is_any_of(code_[i], {"min", "max", "clamp"});
   }

   const Tokens& code_;
   std::set<std::string_view> odd_sized_;
   std::set<std::string_view> others_;
};

/// glslang folds abs() and sign() of an 8-, 16- or 64-bit integer as if it had 32 bits, but it
/// folds max() and clamp() rightly. Returns whether it found any; nested calls take a round each.
bool respell_abs_and_sign(Unit& unit)
{
   const Tokens& code = unit.expanded_code();
   TextEdits edits(unit.expanded_text());
   OddSizedConstants constants(code);
   for (size_t i = 0; i < code.size(); ++i) {
      if (code[i] == "const")
         constants.note_declaration(i);
      if (!is_any_of(code[i], {"abs", "sign"}) || code[i + 1] != "(")
         continue;
      const size_t end = code.closing(i + 1);
      if (code[end] != ")" || !constants.make_up(i + 2, end))
         continue;
      const std::string x = fmt::format("({})", on_one_line(code.text(i + 2, end)));
      edits.replace(code[i], code[i] == "abs" ? "max" : "clamp");
      edits.insert_before(code[end], code[i] == "abs"
                                        ? fmt::format(", -{}", x)
                                        : fmt::format(", ~({0}^{0}), -~({0}^{0})", x));
   }
   const bool found = !edits.empty();
   unit.rewrite(edits);
   return found;
}

void fix_integer_folding(Unit& unit)
{
   // Each round copies the argument, so the rounds are limited.
   constexpr unsigned max_nesting = 4;
   const bool has_odd_sizes = unit.may_mention("_int64") || unit.may_mention("_int16") ||
                              unit.may_mention("_explicit_arithmetic_types");
   if (!has_odd_sizes || (!unit.may_mention("abs") && !unit.may_mention("sign")))
      return;
   for (unsigned round = 0; round < max_nesting && respell_abs_and_sign(unit);)
      ++round;
}

/// "float", "int" or "uint" for a type that takes a precision, and else nothing.
std::string_view scalar_of(std::string_view type)
{
   if (is_any_of(type, {"float", "int", "uint"}))
      return type;
   const std::string_view stem = type.substr(0, type.find_last_not_of("234x") + 1);
   if (stem == type)
      return {};
   return is_any_of(stem, {"vec", "mat"}) ? "float"
          : stem == "ivec"                ? "int"
          : stem == "uvec"                ? "uint"
                                          : "";
}

/// Finds the constructors that are given a highp constant.
class HighpConstants {
public:
   HighpConstants(const Tokens& code, const Unit& unit) : code_(code)
   {
      highp_floats_ = highp_ints_ = !unit.own_version.es || unit.source.stage != Stage::Fragment;
      for (size_t i = 0; i < code.size(); ++i) {
         if (code[i] == "precision" && !scalar_of(code[i + 2]).empty())
            default_is_highp(code[i + 2]) = code[i + 1] == "highp";
         else if (code[i] == "const")
            note_declaration(i);
         else if (!names_.empty() && code[i + 1] == "(" && !scalar_of(code[i]).empty() &&
                  has_highp_argument(i + 1))
            constructors.push_back(i);
      }
   }

   std::vector<size_t> constructors;

private:
   bool& default_is_highp(std::string_view type)
   {
      return scalar_of(type) == "float" ? highp_floats_ : highp_ints_;
   }

   void note_declaration(size_t keyword)
   {
      const bool is_qualified = is_any_of(code_[keyword + 1], {"lowp", "mediump", "highp"});
      const std::string_view type = code_[keyword + 1 + is_qualified];
      const bool is_highp = !scalar_of(type).empty() &&
                            (is_qualified ? code_[keyword + 1] == "highp" : default_is_highp(type));
      for (const Declarator declarator : declarators(code_, keyword)) {
         if (is_highp)
            names_.insert(code_[declarator.name]);
         else
            names_.erase(code_[declarator.name]);
      }
   }

   /// An index, or an argument of a function, does not decide the precision of what it is in.
   bool has_highp_argument(size_t open) const
   {
      const size_t end = code_.closing(open);
      for (size_t i = open + 1; code_[end] == ")" && i < end; ++i) {
         const bool is_call = code_[i] == "(" && code_.is_identifier(i - 1);
         if (code_[i] == "[" || (is_call && scalar_of(code_[i - 1]).empty()))
            i = code_.closing(i);
         else if (code_[i - 1] != "." && names_.contains(code_[i]))
            return true;
      }
      return false;
   }

   const Tokens& code_;
   std::set<std::string_view> names_;
   bool highp_floats_ = false;
   bool highp_ints_ = false;
};

/// glslang folds a constructor of constants into a constant with no precision, which fix_precision
/// cannot recover. Multiplying it by a highp 1 makes it highp again.
void keep_precision_of_constants(Unit& unit)
{
   const bool has_lower_precisions =
      (unit.own_version.es && unit.source.stage == Stage::Fragment) ||
      unit.may_mention("mediump") || unit.may_mention("lowp");
   if (unit.is_desktop_opengl() || !has_lower_precisions || !unit.may_mention("const") ||
       (!unit.has_includes() && HighpConstants(unit.tokens, unit).constructors.empty()))
      return;
   const Tokens& code = unit.expanded_code();
   TextEdits edits(unit.expanded_text());
   std::set<std::string_view> scalars;
   for (const size_t i : HighpConstants(code, unit).constructors) {
      const std::string_view scalar = scalar_of(code[i]);
      if (scalars.insert(scalar).second)
         edits.insert_before(code[0],
                             fmt::format("const highp {0} halfpipe_{0}_1 = {0}(1); ", scalar));
      edits.insert_before(code[i], "(");
      edits.insert_after(code[code.closing(i + 1)], fmt::format(" * halfpipe_{}_1)", scalar));
   }
   unit.rewrite(edits);
}

/// The value of a 32-bit float literal, as a double. Those that no double holds are glslang's to
/// judge.
std::optional<double> float_literal(std::string_view word)
{
   double value = 0;
   const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
   const bool is_float = word.substr(0, end - word.begin()).find_first_of(".eE") != word.npos;
   if (error != std::errc() || !is_float || !is_any_of({end, word.end()}, {"", "f", "F"}))
      return std::nullopt;
   return value;
}

} // namespace

// glslang holds float literals as doubles, so one that is too large or too small for a float would
// fold as a finite number that is not zero.
void clamp_literals(const Tokens& tokens, TextEdits& edits)
{
   constexpr size_t digits_that_always_fit = 38;
   for (size_t i = 0; i < tokens.size(); ++i) {
      const std::string_view word = tokens[i];
      if (!tokens.is_number(i) ||
          (word.size() <= digits_that_always_fit && word.find_first_of("eE") == word.npos))
         continue;
      const std::optional<double> value = float_literal(word);
      if (value && std::isinf(static_cast<float>(*value)))
         edits.replace(word, "1.0e999");
      else if (value && static_cast<float>(*value) == 0)
         edits.replace(word, "0.0");
   }
}

void fix_constants(Unit& unit)
{
   fix_integer_folding(unit);
   keep_precision_of_constants(unit);
}

} // namespace halfpipe::glsl
