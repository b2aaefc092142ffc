// What glslang would accept and get wrong, corrected in the text. Each workaround first makes sure
// cheaply that the unit may need it. All are needed by glslang 12 to 16.

#include "compiler/glsl/globals.h"
#include "compiler/glsl/versions.h"
#include "compiler/glsl/workarounds/workarounds.h"

namespace halfpipe::glsl {
namespace {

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

bool compares_depths(std::string_view function)
{
   return (function.starts_with("shadow1D") || function.starts_with("shadow2D")) &&
          is_any_of(function.substr(std::size("shadow2D") - 1),
                    {"", "Array", "ArrayLod", "Proj", "Lod", "ProjLod", "Rect", "RectProj",
                     "GradARB", "ProjGradARB", "RectGradARB", "RectProjGradARB"});
}

/// Whether the name at `i` starts a whole call, which lies in one directive or outside all.
bool is_plain_call(const Tokens& code, size_t i)
{
   if (code[i - 1] == "#" || code[i + 1] != "(" || is_declared_at(code, i))
      return false;
   const Token& name = code.token(i);
   const size_t end = code.closing(i + 1);
   return code[end] == ")" &&
          std::all_of(code.begin() + i, code.begin() + end + 1, [&](const Token& token) {
             return name.in_directive ? token.line == name.line : !token.in_directive;
          });
}

/// Whether the comparisons can be found without the preprocessor.
bool has_only_plain_comparisons(const Unit& unit)
{
   for (size_t i = 0; i < unit.tokens.size(); ++i) {
      if (compares_depths(unit.tokens[i]) && !is_plain_call(unit.tokens, i))
         return false;
   }
   return !unit.has_includes() && unit.preamble.find("shadow") == std::string::npos;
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
   const bool is_plain = has_only_plain_comparisons(unit); // Old games have many such shaders.
   const Tokens& code = is_plain ? unit.tokens : unit.expanded_code();
   TextEdits edits(is_plain ? std::string_view(unit.source.text) : unit.expanded_text());
   for (size_t i = 0; i < code.size(); ++i) {
      if (!compares_depths(code[i]) || code[i + 1] != "(" || code[code.closing(i + 1)] != ")" ||
          (!is_plain && declares(code, code[i])))
         continue;
      edits.insert_before(code[i], before);
      edits.insert_after(code[code.closing(i + 1)], after);
   }
   if (is_plain)
      unit.edit_source(edits);
   else
      unit.rewrite(edits);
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

bool shares_its_stage(const Unit& unit, std::span<const Unit> units)
{
   return std::ranges::any_of(units, [&](const Unit& other) {
      return &other != &unit && other.source.stage == unit.source.stage;
   });
}

} // namespace

void fix_sources(std::span<Unit> units)
{
   for (Unit& unit : units) {
      if (unit.is_desktop_opengl()) {
         raise_for_common_features(unit);
         provide_compatibility_features(unit);
         apply_depth_mode(unit);
         if (shares_its_stage(unit, units) && unit.may_mention("uniform"))
            carry_initializers(unit);
      }
      fix_constants(unit);
   }
}

} // namespace halfpipe::glsl
