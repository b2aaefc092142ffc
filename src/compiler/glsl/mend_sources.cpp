// What glslang would accept and get wrong, put right in the text. Each mend first makes sure
// cheaply that the unit may need it. All are needed by glslang 12 to 16.

#include "compiler/glsl/globals.h"
#include "compiler/glsl/mends.h"
#include "compiler/glsl/versions.h"

#include <charconv>
#include <cmath>
#include <set>

namespace halfpipe::glsl {
namespace {

bool is_desktop_opengl(const Unit& unit)
{
   return unit.is_opengl() && !unit.own_version.es;
}

/// Features that glslang has only in a later version, and that are too common to wait for a
/// refusal.
void raise_for_common_features(Unit& unit)
{
   const Tokens& tokens = unit.tokens;
   if (unit.own_version.number >= 150)
      return;
   if (unit.own_version.number == 140 && tokens.mentions("inverse"))
      raise_version(unit, 150);
   if (tokens.mentions("GL_ARB_explicit_attrib_location") && tokens.mentions("index"))
      raise_version(unit, 150);
   if (tokens.mentions("GL_ARB_draw_instanced"))
      raise_version(unit, 140);
}

void provide_compatibility_features(Unit& unit)
{
   // glslang parses the call, but cannot translate it.
   if (unit.may_mention("ftransform"))
      unit.preamble += "#define ftransform() (gl_ModelViewProjectionMatrix * gl_Vertex)\n";
   // This extension is on unless a shader turns it off.
   if (unit.may_mention("2DRect"))
      unit.preamble += "#extension GL_ARB_texture_rectangle : enable\n";
}

/// glslang repeats the result of shadow2D and its kin in all four components.
void apply_depth_mode(Unit& unit)
{
   constexpr std::pair<const char*, const char*> around_call[] = {{"vec4(", ".xxx, 1.0)"},
                                                                  {"", ""},
                                                                  {"vec4(vec3(0.0), ", ".x)"},
                                                                  {"vec4(", ".x, 0.0, 0.0, 1.0)"}};
   if (!unit.may_mention("shadow1D") && !unit.may_mention("shadow2D"))
      return;
   const auto [before, after] = around_call[static_cast<size_t>(unit.options.depth_mode)];
   const Tokens& code = unit.expanded_code();
   TextEdits edits(unit.expanded_text());
   for (size_t i = 0; i < code.size(); ++i) {
      const bool compares = code[i].starts_with("shadow1D") || code[i].starts_with("shadow2D");
      if (!compares || code[i + 1] != "(" || code[code.closing(i + 1)] != ")" ||
          declares(code, code[i]))
         continue;
      edits.insert_before(code[i], before);
      edits.insert_after(code[code.closing(i + 1)], after);
   }
   unit.rewrite(edits);
}

std::string on_one_line(std::string_view text)
{
   std::string line(text);
   std::ranges::replace(line, '\n', ' ');
   return line;
}

/// glslang takes a uniform's initializer from the unit that uses the uniform first, which may have
/// none. A second uniform, which only this unit declares, carries the value into the SPIR-V.
void carry_initializers(Unit& unit)
{
   const Tokens& code = unit.expanded_code();
   TextEdits edits(unit.expanded_text());
   for (const GlobalVariable& variable : global_variables(code)) {
      if (variable.is_uniform && variable.has_initializer) {
         edits.insert_after(variable.semicolon,
                            on_one_line(fmt::format(" uniform {} {}{};", variable.type,
                                                    initializer_prefix, variable.declarator)));
      }
   }
   unit.rewrite(edits);
}

/// From GLSL 1.50 on, gl_Position and its kin are members of a block. glslang does not link them
/// with the plain variables of an older unit.
void agree_on_built_in_blocks(Unit& unit, const Unit& other)
{
   if (other.version().number >= 150)
      raise_version(unit, 150);
}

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

void mend_integer_folding(Unit& unit)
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

void mend_sources(std::span<Unit> units)
{
   for (Unit& unit : units) {
      if (is_desktop_opengl(unit)) {
         raise_for_common_features(unit);
         provide_compatibility_features(unit);
      }
   }
   for (Unit& unit : units) {
      bool shares_stage = false;
      for (const Unit& other : units) {
         if (&other != &unit && other.source.stage == unit.source.stage) {
            shares_stage = true;
            agree_on_built_in_blocks(unit, other);
         }
      }
      if (is_desktop_opengl(unit))
         apply_depth_mode(unit);
      if (is_desktop_opengl(unit) && shares_stage && unit.may_mention("uniform"))
         carry_initializers(unit);
      mend_integer_folding(unit);
   }
}

} // namespace halfpipe::glsl
