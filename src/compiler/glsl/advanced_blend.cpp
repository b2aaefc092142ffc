// GL_KHR_blend_equation_advanced. Fixed-function blending has none of these equations, so the
// shader fetches the destination and blends after its own main. The equation is state of the draw,
// and comes as a uniform. The equations that the shader does not declare are behind constant
// branches, and cost nothing.

#include "compiler/glsl/phone_extensions.h"
#include "compiler/glsl/rewriting.h"
#include "util/bits.h"
#include "util/error.h"

#include <bit>
#include <utility>

namespace halfpipe::glsl {
namespace {

using spv::Decoration;
using spv::Op;

constexpr std::string_view qualifier_prefix = "blend_support_";

/// In the order of BlendEquation, from Multiply on.
constexpr std::string_view equations[] = {
   "multiply",   "screen",    "overlay",        "darken",    "lighten",
   "colordodge", "colorburn", "hardlight",      "softlight", "difference",
   "exclusion",  "hsl_hue",   "hsl_saturation", "hsl_color", "hsl_luminosity"};

static_assert(std::size(equations) == static_cast<size_t>(BlendEquation::HslLuminosity));

constexpr std::string_view helpers = R"(
   highp vec4 halfpipe_blend_color, halfpipe_blend_destination;

   highp float halfpipe_hard_light(highp float s, highp float d)
   {
      return s <= 0.5 ? 2.0 * s * d : 1.0 - 2.0 * (1.0 - s) * (1.0 - d);
   }

   highp float halfpipe_soft_light(highp float s, highp float d)
   {
      highp float lighter = d <= 0.25 ? d * ((16.0 * d - 12.0) * d + 3.0) : sqrt(d) - d;
      return d + (2.0 * s - 1.0) * (s <= 0.5 ? d * (1.0 - d) : lighter);
   }

   highp float halfpipe_dodge(highp float above, highp float below)
   {
      return above <= 0.0 ? 0.0 : below <= 0.0 ? 1.0 : min(1.0, above / below);
   }

   highp float halfpipe_least(highp vec3 c) { return min(min(c.r, c.g), c.b); }
   highp float halfpipe_most(highp vec3 c) { return max(max(c.r, c.g), c.b); }
   highp float halfpipe_luminosity(highp vec3 c) { return dot(c, vec3(0.30, 0.59, 0.11)); }

   highp vec3 halfpipe_with_saturation(highp vec3 base, highp vec3 other)
   {
      highp float own = halfpipe_most(base) - halfpipe_least(base);
      highp float wanted = halfpipe_most(other) - halfpipe_least(other);
      return (base - halfpipe_least(base)) * (own > 0.0 ? wanted / own : 0.0);
   }

   // A colour that would leave 0 to 1 is drawn towards the grey of its luminosity. With that
   // luminosity clamped, no rounding can make a divisor zero.
   highp vec3 halfpipe_with_luminosity(highp vec3 base, highp vec3 other)
   {
      highp float grey = clamp(halfpipe_luminosity(other), 0.0, 1.0);
      highp vec3 tint = base - halfpipe_luminosity(base);
      highp float down = -halfpipe_least(tint), up = halfpipe_most(tint);
      highp vec2 room = down > grey ? vec2(grey, down) : vec2(1.0 - grey, up);
      return grey + tint * (room.y > room.x ? room.x / room.y : 1.0);
   })";

// Follows a bool for each equation, which says whether it is the one in use, and `blends`.
constexpr std::string_view blending = R"(
   if (!blends)
      return;
   highp vec4 source = halfpipe_blend_color, destination = halfpipe_blend_destination;
   if (!halfpipe_blend_unclamped)
      source = clamp(source, 0.0, 1.0);
   highp float per_source = source.a == 0.0 ? 0.0 : 1.0 / source.a;
   highp float per_destination = destination.a == 0.0 ? 0.0 : 1.0 / destination.a;
   highp vec3 s = source.rgb * per_source, d = destination.rgb * per_destination, f = s * d;

   if (screen) {
      f = s + d - f;
   } else if (exclusion) {
      f = s + d - 2.0 * f;
   } else if (darken) {
      f = min(s, d);
   } else if (lighten) {
      f = max(s, d);
   } else if (difference) {
      f = abs(d - s);
   } else if (hardlight || overlay) {
      highp vec3 a = overlay ? d : s, b = overlay ? s : d;
      f = vec3(halfpipe_hard_light(a.r, b.r), halfpipe_hard_light(a.g, b.g),
               halfpipe_hard_light(a.b, b.b));
   } else if (colordodge || colorburn) {
      // Colour burn is colour dodge applied to the complements. Both are discontinuous where a
      // complement is 0, so the complement must be exact. One minus a quotient would not be.
      highp vec3 a = colorburn ? (destination.a - destination.rgb) * per_destination : d;
      highp vec3 b = colorburn ? s : (source.a - source.rgb) * per_source;
      f = vec3(halfpipe_dodge(a.r, b.r), halfpipe_dodge(a.g, b.g), halfpipe_dodge(a.b, b.b));
      f = colorburn ? 1.0 - f : f;
   } else if (softlight) {
      f = vec3(halfpipe_soft_light(s.r, d.r), halfpipe_soft_light(s.g, d.g),
               halfpipe_soft_light(s.b, d.b));
   } else if (hsl_hue || hsl_saturation || hsl_color || hsl_luminosity) {
      bool has_source_hue = hsl_hue || hsl_color;
      highp vec3 base = has_source_hue ? s : d;
      if (hsl_hue || hsl_saturation)
         base = halfpipe_with_saturation(base, has_source_hue ? d : s);
      f = halfpipe_with_luminosity(base, hsl_luminosity ? s : d);
   }
   halfpipe_blend_color = vec4(f, 1.0) * (source.a * destination.a) +
                          source * (1.0 - destination.a) + destination * (1.0 - source.a);)";

/// The bits of ProgramInterface::blend_equations that a layout qualifier asks for.
uint32_t equations_named(std::string_view word)
{
   if (!word.starts_with(qualifier_prefix))
      return 0;
   word.remove_prefix(qualifier_prefix.size());
   if (word == "all_equations")
      return bit_mask(std::size(equations)) << 1;
   const auto* found = std::ranges::find(equations, word);
   return found == std::end(equations) ? 0 : 2U << (found - equations);
}

/// A statement `layout(blend_support_...) out;`, from its first token to its semicolon.
struct Declaration {
   size_t begin = 0;
   size_t end = 0;
   uint32_t equations = 0;
};

bool has_advanced_blending(Unit& unit)
{
   return unit.own_version == Version{320, true} ||
          enables(unit, "GL_KHR_blend_equation_advanced") ||
          enables(unit, "GL_KHR_blend_equation_advanced_coherent");
}

std::vector<Declaration> declarations_in(const Tokens& code)
{
   std::vector<Declaration> found;
   for (size_t i = 0; i < code.size(); ++i) {
      if (code[i] != "layout" || code[i + 1] != "(" || !equations_named(code[i + 2]))
         continue;
      Declaration declaration = {.begin = i, .end = code.closing(i + 1) + 2};
      bool is_valid = code[declaration.end - 1] == "out" && code[declaration.end] == ";";
      for (size_t word = i + 2; word < declaration.end - 2; word += 2) {
         is_valid &= equations_named(code[word]) != 0;
         declaration.equations |= equations_named(code[word]);
      }
      if (is_valid) // glslang says what is wrong with any other.
         found.push_back(declaration);
   }
   return found;
}

/// GLSL for whether the equation in use is among those of `mask`, with a test for each run of them.
std::string is_among(uint32_t mask)
{
   std::string test = "false";
   while (mask) {
      const int first = std::countr_zero(mask);
      const int count = std::countr_one(mask >> first);
      if (count == 1)
         test += fmt::format(" || {} == {}", blend_equation_uniform, first);
      else
         test += fmt::format(" || {0} >= {1} && {0} < {2}", blend_equation_uniform, first,
                             first + count);
      mask &= ~bit_mask(first + count);
   }
   return test;
}

std::string blending_main(uint32_t declared)
{
   std::string chosen = fmt::format("bool blends = {};\n", is_among(declared));
   for (uint32_t i = 0; i < std::size(equations); ++i)
      chosen += fmt::format("bool {} = {};\n", equations[i], is_among(declared & 2U << i));
   return fmt::format("uniform highp int {}; uniform bool {};\n{}\n"
                      "void halfpipe_blend() {{ {}{} }}\n"
                      "void halfpipe_main(); void main() {{ halfpipe_main(); halfpipe_blend(); }}",
                      blend_equation_uniform, blend_unclamped_uniform, helpers, chosen, blending);
}

/// Removes the unit's declarations, and puts `code_to_add` in place of the first, if it has one.
void wrap_main(Unit& unit, std::string& code_to_add)
{
   const Tokens& code = unit.expanded_code();
   TextEdits edits(unit.expanded_text());
   for (size_t i = 0; i < code.size(); ++i) {
      if (code[i] == "main" && code[i + 1] == "(")
         edits.replace(code[i], "halfpipe_main");
   }
   for (const Declaration& declaration : declarations_in(code)) {
      for (size_t i = declaration.begin; i < declaration.end; ++i)
         edits.replace(code[i], "");
      edits.replace(code[declaration.end], inserted_code(unit, std::exchange(code_to_add, {})));
   }
   unit.rewrite(edits);
}

/// The first blend source of attachment 0, if it is made of floats.
std::optional<Editor::Variable> blended_output(const Editor& module)
{
   for (const Editor::Variable& variable : module.variables()) {
      const auto is = [&](Decoration kind) { return module.decoration({variable.id}, kind); };
      if (variable.storage != spv::StorageClass::Output || is(Decoration::Location) != 0 ||
          is(Decoration::Index) == 1)
         continue;
      const Instruction type = module.definition(module.without_arrays(variable.type));
      const Instruction scalar = type.op() == Op::OpTypeVector ? module.definition(type[0]) : type;
      if (scalar.op() != Op::OpTypeFloat)
         continue;
      if (scalar[0] != 32 || is(Decoration::Component))
         unsupported("advanced blending of an output that is not 32 bits wide, or has a component");
      return variable;
   }
   return std::nullopt;
}

/// A vec4 of the scalar or vector `value`. The components that it lacks are 1.
uint32_t widened(Editor& module, Instruction before, uint32_t value, uint32_t type, uint32_t vec4)
{
   const uint32_t count = module.opcode(type) == Op::OpTypeVector ? module.definition(type)[1] : 1;
   if (count == 4)
      return value;
   std::vector<uint32_t> operands = {vec4, value};
   operands.insert(
      operands.end(), 4 - count,
      module.declare(Op::OpConstant, {module.definition(vec4)[0], std::bit_cast<uint32_t>(1.0F)}));
   return module.define(before, Op::OpCompositeConstruct, operands);
}

Instruction call_of_blend(const Editor& module)
{
   for (const Instruction in : module.code()) {
      if (in.op() == Op::OpFunctionCall && module.name({in[0]}) == "halfpipe_blend(")
         return in;
   }
   fail("the call that blends is missing");
}

} // namespace

void rewrite_advanced_blending(std::span<Unit> units, PhoneFeatures& features)
{
   for (Unit& unit : units) {
      if (unit.source.stage != Stage::Fragment || !unit.may_mention(qualifier_prefix) ||
          !has_advanced_blending(unit))
         continue;
      const std::vector<Declaration> declarations = declarations_in(unit.expanded_code());
      if (!unit.is_opengl() && !declarations.empty()) {
         unit.warnings.push_back({.file = unit.source.file,
                                  .message = "in Vulkan, blending is state of the pipeline, so "
                                             "blend_support adds nothing to the shader"});
         return;
      }
      for (const Declaration& declaration : declarations)
         features.blend_equations |= declaration.equations;
   }
   if (!features.blend_equations)
      return;

   std::string code_to_add = blending_main(features.blend_equations);
   for (Unit& unit : units) {
      if (unit.source.stage == Stage::Fragment)
         wrap_main(unit, code_to_add);
   }
   features.fetched.push_back({"halfpipe_blend_destination", 0});
}

// Only the SPIR-V knows which output has location 0, so the copies to and from it are made there.
void blend_color_output(Editor& module)
{
   const std::optional<Editor::Variable> output = blended_output(module);
   if (!output)
      return;
   const Editor::Variable color = find_variable(module, "halfpipe_blend_color").value();
   const Instruction call = call_of_blend(module);
   const Instruction after(call.end());
   const uint32_t type = module.without_arrays(output->type);
   const uint32_t pointer =
      type == output->type ? output->id : element_pointer(module, call, *output, 0);

   const uint32_t source = module.define(call, Op::OpLoad, {type, pointer});
   module.insert(call, Op::OpStore, {color.id, widened(module, call, source, type, color.type)});
   const uint32_t blended = module.define(after, Op::OpLoad, {color.type, color.id});
   module.insert(after, Op::OpStore, {pointer, some_components(module, after, blended, type)});
}

} // namespace halfpipe::glsl
