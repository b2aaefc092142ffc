#include "execution/verify/random_shader/expressions.h"

#include "util/format.h"

#include <span>
#include <utility>

namespace halfpipe::verify::random_shader {
namespace {

using Patterns = std::span<const char* const>;

// A pattern that stands twice is picked more often.

constexpr const char* any_number[] = {
   "($T + $T)",
   "($T + $T)",
   "($T - $T)",
   "($T * $T)",
   "($T * $S)",
   "($T * $T + $T)",
   "($T + #C)",
   "($T * #C)",
   "(-$T)",
   "min($T, $T)",
   "max($T, $T)",
   "min(max($T, #C), #C)",
   "($B ? $T : $T)",
   "mix($T, $T, $V)",
   "(($T - $T) * $T)",
   "(($T + #C) * #C)",
   "#T(SMALLER($S, $S))",
   "#T(SMALLER($S, #S(#C)))",
   "#T(AT_LEAST($S, #S(#C)))",
};

constexpr const char* floats[] = {
   "($T * $T + $T)",
   "($T - $T * $T)",
   "abs($T)",
   "(-abs($T))",
   "sign($T)",
   "floor($T)",
   "ceil($T)",
   "trunc($T)",
   "roundEven($T)",
   "fract($T)",
   "clamp($T, #S(0), #S(1))",
   "clamp($T, #S(-1), #S(1))",
   "mix($T, $T, $T)",
   "step($T, $T)",
   "fma($T, $T, $T)",
   "(#S(1) - $T)",
   "($T / (abs($T) + #S(0.5)))",
   "sqrt(abs($T))",
   "inversesqrt(abs($T) + #S(0.25))",
   "exp2(min($T, #S(4)))",
   "log2(abs($T) + #S(0.125))",
   "#T(dot($3, $3))",
   // What authors write with care, and a compiler is tempted to rearrange.
   "(($T - #S(uniforms.f.x)) * #S(uniforms.f.y))",
   "(($T - #S(pushed.f.x)) + ($T - #S(pushed.f.y)))",
   "($T * #S(uniforms.f.z) * #S(pushed.f.z))",
   "(($T + #C) - #C)",
   "mix(#T(uniforms.f.x), #T(pushed.f.w), $T)",
   "mix($T, $T, step($T, $T))",
   "max(exp2($T), #S(0))",
   "max(min($T, #S(1)), #S(0))",
   "min(abs($T), #S(1))",
   "#T(isnan($T))",
};

constexpr const char* float_library[] = {
   "sin($T)",
   "cos($T)",
   "atan($T)",
   "tanh($T)",
   "exp(min($T, #S(3)))",
   "pow(abs($T) + #S(0.5), fract($T))",
   "pow($T, #T(2))",
   "(#S(1) / $T)",
   "mod($T, abs($T) + #S(1))",
   "smoothstep(#S(-1), #S(2), $T)",
   "#T(length($2))",
   "#T(normalize(abs($3) + 0.5).y)",
   "#T(cross($3, $3).z)",
   "#T((mat2($2, $2) * $2).y)",
   "#T(unpackUnorm4x8($U).z)",
   "#T(unpackSnorm2x16($U).y)",
   "#T(unpackHalf2x16($U & 0xbfffbfffu).y)",
   "#T(ldexp($F, $I & 3))",
};

constexpr const char* integers[] = {
   "($T & $T)",
   "($T | $T)",
   "($T ^ $T)",
   "(~$T)",
   "($T & ~$T)",
   "($T & #C)",
   "($T | #C)",
   "($T << ($T & #S(#M)))",
   "($T >> ($T & #S(#M)))",
   "($T << (#C & #S(#M)))",
   "($T >> (#C & #S(#M)))",
   "(($T & #S(127)) * ($T & #S(127)))",
   "#T($V)",
};

constexpr const char* integer_library[] = {
   "($T / (($T & #S(63)) + #S(1)))",
   "($T / (max(#C, #T(1))))",
   "($T / max($T, #T(1)))",
   "(max($T, #T(0)) % max($T, #T(1)))",
   "(max($T, #T(0)) % max(#C, #T(1)))",
   "#T(bitCount($U))",
   "#T(findLSB($U))",
   "#T(findMSB($U))",
   "#T(findMSB($I))",
   "#T(bitfieldReverse($U))",
   "#T(bitfieldExtract($I, $I & 15, $I & 15))",
   "#T(bitfieldExtract($U, 8, 8))",
   "#T(bitfieldInsert($U, $U, $I & 15, $I & 15))",
   "#T(packUnorm4x8(min(max($4, 0.0), 1.0)))",
   "#T(packHalf2x16(min(max($2, -99.0), 99.0)))",
   "#T(floatBitsToUint(min(abs($F), 99.0) + 1.0))",
   "#T(abs($I))",
   "#T(sign($I))",
};

constexpr const char* booleans[] = {"($T && $T)", "($T || $T)", "($T != $T)", "(!$T)",
                                    "($T ? $T : $T)"};
constexpr const char* boolean_vectors[] = {"not($T)", "equal($T, $T)", "#T($S)"};
constexpr const char* scalar_comparisons[] = {
   "($T < $T)",  "($T >= $T)", "($T > #C)",          "($T <= #C)",
   "($T == $T)", "($T != #C)", "($T - $T >= #S(0))", "($T - $T < #S(0))"};
constexpr const char* vector_comparisons[] = {"lessThan($T, $T)", "greaterThanEqual($T, #C)",
                                              "equal($T, $T)", "notEqual($T, $T)"};

// These and the derivatives give a vec4.
constexpr const char* samples[] = {
   "textureLod(picture, $2, $F)",
   "textureLod(layers, $3, 0.0)",
   "textureLodOffset(picture, $2, 1.0, ivec2(1, -2))",
   "textureGrad(picture, $2, $2, $2)",
   "texelFetch(picture, ivec2($I, $I) & 7, 0)",
   "textureGather(picture, $2, 1)",
   "textureLod(cube, $3, $F)",
   "vec4(textureLod(shadow, $3, 0.0))",
   "vec4(textureSize(layers, $I & 1), 1)",
};

constexpr const char* derivatives[] = {
   "texture(picture, $2)",
   "texture(picture, in_f0.xy)",
   "texture(picture, in_f1.zw)",
   "texture(layers, $3, $F)",
   "textureProj(picture, vec3($2, abs($F) + 0.5))",
   "texture(cube, $3)",
   "vec4(texture(shadow, $3))",
   "vec4(dFdx($2), dFdy($2))",
   "vec4(dFdxFine($F), dFdyFine($F), fwidth($2))",
};

// These give a uint.
constexpr const char* subgroup_operations[] = {
   "uint(subgroupAny($B))",
   "uint(subgroupAll($B))",
   "uint(subgroupElect())",
   "subgroupBroadcastFirst($U)",
   "subgroupBallot($B).y",
   "subgroupBallotBitCount(subgroupBallot($B))",
   "subgroupAdd($U)",
   "subgroupExclusiveAdd($U)",
   "uint(subgroupInclusiveMax($I))",
   "gl_SubgroupInvocationID",
};

// These give a uint below 8. Most reach it only by wrapping, so a compiler that moves the constant
// into the address must wrap alike.
constexpr const char* indices[] = {
   "($U & 7u)",
   "($U & 7u)",
   "($U & 7u)",
   "(($U & 3u) + 4u)",
   "(($U & 7u | 8u) - 8u)",
   "(~($U & 7u) + 8u)",
   "(($U & 7u ^ 0x80000000u) - 0x80000000u)",
   "(($U & 7u ^ 0x40000000u) + 0xc0000000u)",
   "(($U & 7u ^ 0x10000000u) - 0x10000000u)",
   "(($U & 3u ^ 0x40000000u) * 2u - 0x7fffffffu)",
   "(($U & 7u ^ 0x1000000u) - 0x1000000u)",
   "uint(($I | -8) + 8)",
};

// The constants that algebraic rules match or that just fit an immediate, and their neighbours.
constexpr const char* float_constants[] = {"0.0",  "1.0",        "-1.0",       "0.5", "2.0",
                                           "4.0",  "-0.5",       "0.25",       "3.0", "0.1",
                                           "-2.7", "3.14159265", "1.44269504", "17.5"};
constexpr int64_t integer_constants[] = {
   0,      1,       1,        2,          3,   4,   5,    7,    8,    15,
   16,     24,      31,       32,         100, 255, 256,  511,  512,  0x7fff,
   0xffff, 0x10000, 0xffffff, 0x7fffffff, -1,  -2,  -128, -511, -512, -0x8000};

} // namespace

Type Expressions::numeric_type(unsigned width)
{
   return {random_.pick(features_.bases), static_cast<uint8_t>(width)};
}

Type Expressions::any_type()
{
   if (random_.chance(10))
      return {Base::Bool};
   return numeric_type(random_.chance(50) ? 1 : random_.between(1, features_.max_width));
}

Node Expressions::constant(Type type)
{
   std::string value;
   if (type.base == Base::Bool)
      value = random_.chance(50) ? "true" : "false";
   else if (type.is_float())
      value = random_.pick(float_constants);
   else if (random_.chance(85))
      value = std::to_string(random_.pick(integer_constants));
   else if (type.bits() == 64)
      value = fmt::format("{:#x}ul", random_.next());
   else
      value = fmt::format("{:#x}u", random_.next() >> 32);
   return {type, fmt::format("{}({})", type.name(), value)};
}

Type Expressions::type_of_hole(char letter, Type type)
{
   switch (letter) {
   case 'T': return type;
   case 'S': return type.scalar();
   case 'V': return type.with(Base::Bool);
   case 'N': return numeric_type(type.width);
   case 'F': return {Base::Float};
   case 'I': return {Base::Int};
   case 'U': return {Base::Uint};
   case 'B': return {Base::Bool};
   default: return {Base::Float, static_cast<uint8_t>(letter - '0')};
   }
}

Node Expressions::expand(std::string_view pattern, Type type, unsigned depth,
                         std::vector<Node> given)
{
   // These operators are branches, so a derivative among their operands would be undefined.
   const auto has = [&](std::string_view text) { return pattern.find(text) != pattern.npos; };
   const bool branches = has("?") || has("SMALLER") || has("AT_LEAST") || has("&&") || has("||");
   const bool had_whole_quads = std::exchange(whole_quads, whole_quads && !branches);

   Node node = {type};
   auto next_given = given.begin();
   for (size_t i = 0; i < pattern.size(); ++i) {
      if (pattern[i] != '$' && pattern[i] != '#') {
         node.text += pattern[i];
      } else if (const char letter = pattern[++i]; pattern[i - 1] == '$') {
         node.text += '$';
         node.children.push_back(letter == '$'   ? std::move(*next_given++)
                                 : letter == 'X' ? index(depth)
                                                 : make(type_of_hole(letter, type), depth));
      } else if (letter == 'C') {
         node.text += constant(type).text;
      } else {
         node.text +=
            letter == 'M' ? std::to_string(type.bits() - 1) : type_of_hole(letter, type).name();
      }
   }
   whole_quads = had_whole_quads;
   return node;
}

Node Expressions::make(Type type, unsigned depth)
{
   if (depth == 0 || random_.chance(15))
      return leaf(type, depth);
   --depth;
   if (type.base == Base::Bool && random_.chance(70))
      return comparison(type, depth);
   if (type.base != Base::Bool && random_.chance(15))
      return convert(special(type, depth), type);
   if (type.width > 1 && random_.chance(15))
      return expand(type.width == 2   ? "#T($S, $S)"
                    : type.width == 3 ? "#T($S, $S, $S)"
                                      : "#T($S, $S, $S, $S)",
                    type, depth);
   return operation(type, depth);
}

Node Expressions::index(unsigned depth)
{
   return expand(random_.pick(indices), {Base::Uint}, depth);
}

Node Expressions::leaf(Type type, unsigned depth)
{
   if (type.base != Base::Bool && random_.chance(8))
      return constant(type);

   // Recent variables are preferred, for long chains, and then those that need no conversion.
   const Variable* variable = nullptr;
   for (unsigned tries = 0; tries < 4 && !(variable && variable->type.base == type.base); ++tries) {
      const unsigned first = random_.below(scope.size());
      variable = &scope[std::max(first, random_.below(scope.size()))];
   }
   // An index is itself a leaf, so this ends only because most variables have none.
   return convert(expand(variable->text, variable->type, depth / 2), type);
}

Node Expressions::operation(Type type, unsigned depth)
{
   Patterns patterns = any_number;
   if (type.base == Base::Bool)
      patterns = type.width == 1 ? Patterns(booleans) : boolean_vectors;
   else if (features_.libraries && random_.chance(15))
      patterns = type.is_float() ? Patterns(float_library) : integer_library;
   else if (random_.chance(50))
      patterns = type.is_float() ? Patterns(floats) : integers;
   return expand(random_.pick(patterns), type, depth);
}

Node Expressions::comparison(Type type, unsigned depth)
{
   if (type.width == 1 && random_.chance(10)) {
      const Type vector = {Base::Bool, static_cast<uint8_t>(random_.between(2, 4))};
      return {type, random_.chance(50) ? "any($)" : "all($)", {comparison(vector, depth)}};
   }
   const Patterns patterns = type.width == 1 ? Patterns(scalar_comparisons) : vector_comparisons;
   const Type compared = numeric_type(type.width);
   Node node = expand(random_.pick(patterns), compared, depth);
   node.type = type;
   return node;
}

/// A sample, a subgroup operation, or an expression of another type. The caller converts it.
Node Expressions::special(Type type, unsigned depth)
{
   if (features_.textures && random_.chance(40))
      return expand(
         random_.pick(whole_quads && random_.chance(70) ? Patterns(derivatives) : samples),
         {Base::Float, 4}, depth);
   if (features_.subgroups && random_.chance(25))
      return expand(random_.pick(subgroup_operations), {Base::Uint}, depth);
   return make(numeric_type(type.width), depth);
}

Node Expressions::resize(Node value, unsigned width)
{
   const Type type = {value.type.base, static_cast<uint8_t>(width)};
   if (value.type.width == 1)
      return width == 1 ? value : Node{type, type.name() + "($)", {std::move(value)}};
   if (value.type.width == width && random_.chance(60))
      return value;
   std::string text = "$.";
   for (unsigned i = 0; i < width; ++i)
      text += "xyzw"[random_.below(value.type.width)];
   return {type, text, {std::move(value)}};
}

Node Expressions::convert(Node value, Type type)
{
   value = resize(std::move(value), type.width);
   const Type from = value.type;
   if (from.base == type.base)
      return value;

   std::string text = "$";
   if (from.is_float() && type.is_integer()) {
      text = fmt::format("min(max($ * {0}(9), {0}({1})), {0}(120))", from.scalar().name(),
                         type.is_unsigned() ? 0 : -120);
   } else if (from.is_integer() &&
              (type.base == Base::Bool || (type.is_float() && random_.chance(85)))) {
      // Large numbers would drown the small ones, and nearly always be true.
      text = fmt::format("$ & {}({})", from.scalar().name(), type.is_float() ? 15 : 1);
   } else if (from.is_float() && type.base == Base::Bool) {
      text = fmt::format("step({}(0.5), $)", from.name());
   }
   return {type, fmt::format("{}({})", type.name(), text), {std::move(value)}};
}

} // namespace halfpipe::verify::random_shader
