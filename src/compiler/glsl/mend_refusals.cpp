// Shaders that drivers take and glslang refuses. Each mend recognizes glslang's error and changes
// the unit at most once for it. All are needed by glslang 12 to 16.

#include "compiler/glsl/globals.h"
#include "compiler/glsl/mends.h"
#include "compiler/glsl/versions.h"

#include <set>

namespace halfpipe::glsl {
namespace {

bool says(const Error& error, std::string_view words)
{
   return std::string_view(error.what()).find(words) != std::string_view::npos;
}

/// The word in quotes that glslang's messages start with.
std::string_view subject_of(const Error& error)
{
   const std::string_view message = error.what();
   return message.starts_with('\'') ? message.substr(1, message.find('\'', 1) - 1) : "";
}

void warn(Unit& unit, const Error& error, std::string message)
{
   unit.warnings.push_back({.file = error.file, .line = error.line, .message = std::move(message)});
}

/// The functions of GLSL ES 3.00, which no shader may declare again.
bool is_core_function(std::string_view name)
{
   constexpr std::string_view names =
      " abs acos acosh all any asin asinh atan atanh ceil clamp cos cosh cross dFdx dFdy degrees"
      " determinant distance dot equal exp exp2 faceforward floatBitsToInt floatBitsToUint floor"
      " fract fwidth greaterThan greaterThanEqual intBitsToFloat inverse inversesqrt isinf isnan"
      " length lessThan lessThanEqual log log2 matrixCompMult max min mix mod modf normalize not"
      " notEqual outerProduct packHalf2x16 packSnorm2x16 packUnorm2x16 pow radians reflect refract"
      " round roundEven sign sin sinh smoothstep sqrt step tan tanh texelFetch texelFetchOffset"
      " texture textureGrad textureGradOffset textureLod textureLodOffset textureOffset textureProj"
      " textureProjGrad textureProjGradOffset textureProjLod textureProjLodOffset textureProjOffset"
      " textureSize transpose trunc uintBitsToFloat unpackHalf2x16 unpackSnorm2x16 "
      "unpackUnorm2x16 ";
   return names.find(fmt::format(" {} ", name)) != std::string_view::npos;
}

/// glslang declares the functions of every extension, enabled or not, so that a shader's own
/// `average` or `min3` clashes with one or loses the call to it.
bool hide_clashing_name(Unit& unit, const Error& error)
{
   const std::string_view name = subject_of(error);
   const bool clashes =
      says(error, "redeclaration of existing name") || says(error, "redefinition") ||
      ((says(error, "required extension not requested") || says(error, "ambiguous")) &&
       declares(unit.expanded_code(), name));
   return clashes && !name.empty() && !name.starts_with("gl_") && !is_core_function(name) &&
          unit.hide_name(name);
}

/// The built-in functions that some release of glslang does not evaluate in a constant expression.
bool is_never_folded(std::string_view name)
{
   return name.starts_with("pack") || name.starts_with("unpack") ||
          is_any_of(name, {"acosh",
                           "asinh",
                           "atanh",
                           "bitCount",
                           "bitfieldExtract",
                           "bitfieldInsert",
                           "bitfieldReverse",
                           "cosh",
                           "determinant",
                           "findLSB",
                           "findMSB",
                           "floatBitsToInt",
                           "floatBitsToUint",
                           "fma",
                           "intBitsToFloat",
                           "inverse",
                           "ldexp",
                           "matrixCompMult",
                           "sinh",
                           "tanh",
                           "transpose",
                           "uintBitsToFloat"});
}

bool needs_evaluating(const Tokens& code, Declarator declarator,
                      const std::set<std::string_view>& variables)
{
   for (size_t i = declarator.name + 1; i < declarator.end; ++i) {
      if (code[i + 1] == "(" ? is_never_folded(code[i]) && !declares(code, code[i])
                             : code[i - 1] != "." && variables.contains(code[i]))
         return true;
   }
   return false;
}

/// A constant whose initializer glslang cannot evaluate becomes a variable, as do the constants
/// made from it. The optimizer folds them instead.
bool turn_constants_into_variables(Unit& unit, const Error& error)
{
   if (!says(error, "const initializers must be constant") && !says(error, "non-constant"))
      return false;
   const Tokens& code = unit.expanded_code();
   TextEdits edits(unit.expanded_text());
   std::set<std::string_view> variables;
   const auto is_affected = [&](Declarator one) { return needs_evaluating(code, one, variables); };
   for (size_t i = 0; i < code.size(); ++i) {
      const std::vector all = code[i] == "const" ? declarators(code, i) : std::vector<Declarator>();
      if (std::ranges::none_of(all, is_affected))
         continue;
      edits.replace(code[i], "");
      for (const Declarator declarator : all)
         variables.insert(code[declarator.name]);
   }
   const bool found = !edits.empty();
   unit.rewrite(edits);
   return found;
}

/// The initializer of a global that is no constant may then call those functions too. Drivers are
/// lenient here, and programs rely on it.
bool allow_global_initializers(Unit& unit, const Error& error)
{
   constexpr std::string_view directive =
      "#extension GL_EXT_shader_non_constant_global_initializers : enable\n";
   if (!says(error, "non-constant global initializer") ||
       unit.preamble.find(directive) != std::string::npos)
      return false;
   unit.preamble += directive;
   return true;
}

bool allow_locations_on_varyings(Unit& unit, const Error& error)
{
   if (unit.version() != Version{300, true} || !says(error, "location qualifier on"))
      return false;
   warn(unit, error,
        "a location on a varying needs #version 310 es, and some drivers will refuse this shader");
   return raise_version(unit, 310);
}

bool allow_late_version(Unit& unit, const Error& error)
{
   if (unit.forced_version || !says(error, "must appear first in es-profile shader") ||
       unit.own_version.number < 300)
      return false;
   const unsigned line = unit.source.first_line + unit.tokens.token(0).line - 1;
   warn(unit, Error("", unit.source.file, line),
        "GLSL ES needs #version on the first line, and some drivers will refuse this shader");
   unit.forced_version = unit.own_version;
   return true;
}

} // namespace

bool mend_refusal(Unit& unit, const Error& error)
{
   return hide_clashing_name(unit, error) || allow_global_initializers(unit, error) ||
          turn_constants_into_variables(unit, error) || allow_late_version(unit, error) ||
          (unit.is_opengl() && provide_extensions(unit)) ||
          allow_locations_on_varyings(unit, error);
}

} // namespace halfpipe::glsl
