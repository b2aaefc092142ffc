// A call of a built-in function with constant arguments is a constant expression, but glslang 12 to
// 16 evaluate only some of the functions. The others are evaluated here by compiling a shader that
// makes just that call, which the SPIR-V reader folds. The value then takes the place of the call:
//
//    const mat2 A = mat2(2.0);
//    const mat2 B = inverse(A);     ->     const mat2 B = mat2(0.5, 0.0, 0.0, 0.5);

#include "compiler/glsl/globals.h"
#include "compiler/glsl/translate.h"
#include "compiler/glsl/workarounds/workarounds.h"
#include "compiler/spirv/reader.h"
#include "util/text.h"

#include <bit>
#include <cmath>

namespace halfpipe::glsl {
namespace {

using spv::Op;

bool may_be_left_unfolded(std::string_view name)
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

std::string literal(Instruction scalar_type, uint32_t bits)
{
   if (scalar_type.op() == Op::OpTypeInt)
      return scalar_type[1] ? std::to_string(static_cast<int32_t>(bits)) : fmt::format("{}u", bits);
   const auto value = std::bit_cast<float>(bits);
   if (std::isfinite(value))
      return fmt::format("{:.16e}", double{value});
   return std::isnan(value) ? "0.0 / 0.0" : value < 0 ? "-1.0e999" : "1.0e999";
}

/// The GLSL for a scalar, vector or matrix that has these components.
std::string constructor(const Editor& module, uint32_t type_id,
                        std::span<const uint32_t> components)
{
   const Instruction type = module.definition(type_id);
   Instruction scalar = type;
   while (scalar.op() == Op::OpTypeMatrix || scalar.op() == Op::OpTypeVector)
      scalar = module.definition(scalar[0]);
   if ((scalar.op() != Op::OpTypeInt && scalar.op() != Op::OpTypeFloat) || scalar[0] != 32)
      fail("the result is not of a 32-bit type");

   const char* prefix = scalar.op() == Op::OpTypeFloat ? "" : scalar[1] ? "i" : "u";
   std::string text;
   if (type.op() == Op::OpTypeVector)
      text = fmt::format("{}vec{}", prefix, type[1]);
   else if (type.op() == Op::OpTypeMatrix && type[1] * type[1] == components.size())
      text = fmt::format("mat{}", type[1]);
   else if (type.op() == Op::OpTypeMatrix)
      text = fmt::format("mat{}x{}", type[1], components.size() / type[1]);
   for (size_t i = 0; i < components.size(); ++i)
      text += (i ? ", " : "(") + literal(scalar, components[i]);
   return text + ")";
}

/// Stores `value` at the end of main, and returns the constants that the reader finds stored.
std::vector<uint32_t> fold(Editor& module, Instruction value)
{
   constexpr spv::StorageClass storage = spv::StorageClass::Private;
   const uint32_t result =
      module.declare(Op::OpVariable, {module.pointer_type(storage, value.type_id()),
                                      static_cast<uint32_t>(storage)});
   module.insert(module.returns_of_main().front(), Op::OpStore, {result, value.result_id()});
   module.remove_everywhere(spv::Decoration::RelaxedPrecision);
   const std::vector<uint32_t> words = module.words();
   // A constant expression keeps half denormals in every dialect, as when glslang folds it.
   const nir::Shader shader = spirv::read({.stage = module.stage(), .spirv = words}, {},
                                          nir::Builder::Style::Simplify, Conventions::OpenGl);

   std::vector<uint32_t> components;
   for (const nir::Value step : shader[shader.functions[shader.entry_point].first].instrs) {
      if (shader[step].op != nir::Op::store_deref)
         continue;
      for (const nir::Value component : shader[step].variadic_sources()) {
         if (!shader[component].is_constant())
            fail("the result is not a constant");
         components.push_back(shader[component].bits());
      }
   }
   if (components.empty())
      fail("the result is not a constant");
   return components;
}

/// The value of the last statement of `body`, as GLSL, or nothing if glslang folds it by itself.
/// Throws an Error if it has none.
std::string evaluate(Unit& unit, std::string_view body)
{
   const auto [number, es] = unit.version();
   Source source{Stage::Vertex,
                 fmt::format("#version {}{}\n", number, es && number > 100 ? " es" : "")};
   for (const std::string_view line : split_lines(unit.expanded_text())) {
      if (trimmed(line).starts_with("#extension"))
         source.text.append(line).append("\n");
   }
   source.text += fmt::format("void main() {{ {}; }}", body);

   const Tokens tokens(source.text);
   Options options = unit.options;
   options.defines.clear(); // The text is expanded already.
   Unit probe(source, tokens, options, unit.labels);
   probe.spellings = unit.spellings;
   probe.is_probe = true;
   Editor module = std::move(translate({&probe, 1}).front());

   Instruction last;
   for (const Instruction in : module.code())
      last = in.has_type() && in.op() != Op::OpFunction ? in : last;
   return last ? constructor(module, last.type_id(), fold(module, last)) : "";
}

/// Walks the code, keeping track of which names are constants where.
class Folder {
public:
   explicit Folder(Unit& unit)
      : unit_(unit), code_(unit.expanded_code()), edits_(unit.expanded_text()), scopes_(1)
   {
   }

   bool run()
   {
      for (size_t i = 0; i < code_.size(); ++i)
         i = visit(i);
      const bool progress = !edits_.empty();
      unit_.rewrite(edits_);
      return progress;
   }

private:
   struct Scope {
      std::map<std::string_view, bool> is_constant;
      std::string declarations; ///< Of its constants and structs, with the calls in them folded.
   };

   /// Returns the last token that it has dealt with.
   size_t visit(size_t i)
   {
      const bool starts_statement = i == 0 || is_any_of(code_[i - 1], {";", "{", "}"}) ||
                                    (code_[i - 1] == "(" && code_[i - 2] == "for");
      if (starts_statement && code_[i] == "const" && !declarators(code_, i).empty())
         return visit_constants(i);
      if (starts_statement)
         note_statement(i);

      if (code_[i] == "{")
         open_scope(i);
      else if (code_[i] == "}" && scopes_.size() > 1)
         scopes_.pop_back();
      else if (code_[i] == "[" && is_constant(i + 1, code_.closing(i)))
         return fold_up_to(i + 1, code_.closing(i));
      else if (code_[i] == "case" && is_constant(i + 1, code_.find(i, {":"})))
         return fold_up_to(i + 1, code_.find(i, {":"}));
      else if (code_[i] == "=" && scopes_.size() == 1 &&
               is_constant(i + 1, code_.find(i, {",", ";"})))
         return fold_up_to(i + 1, code_.find(i, {",", ";"}));
      return i;
   }

   void note_statement(size_t begin)
   {
      const std::vector<Declarator> all = declarators(code_, begin);
      for (const Declarator one : all) {
         if (is_declared_at(code_, all.front().name))
            scopes_.back().is_constant[code_[one.name]] = false;
      }
      if (code_[begin] == "struct" && code_[begin + 2] == "{" && is_plain_struct(begin + 2)) {
         scopes_.back().declarations.append(code_.text(begin, code_.closing(begin + 2)));
         scopes_.back().declarations += "};";
      }
   }

   /// A function's name and parameters are no constants.
   void open_scope(size_t brace)
   {
      scopes_.emplace_back();
      if (scopes_.size() > 2 || code_[brace - 1] != ")")
         return;
      for (size_t i = brace - 1; i < brace && !is_any_of(code_[i], {";", "}"}); --i) {
         if (code_.is_identifier(i) && is_declared_at(code_, i))
            scopes_[code_[i + 1] == "(" ? 0 : 1].is_constant[code_[i]] = false;
      }
   }

   /// Whether the sizes of its members are constants that need no folding.
   bool is_plain_struct(size_t brace) const
   {
      for (size_t i = brace, end = code_.closing(brace); i < end; ++i) {
         if (may_be_left_unfolded(code_[i]) ||
             (code_[i] == "[" && !is_constant(i + 1, code_.closing(i))))
            return false;
      }
      return code_.closing(brace) < code_.size();
   }

   size_t visit_constants(size_t keyword)
   {
      const std::vector<Declarator> all = declarators(code_, keyword);
      const std::string type = folded(keyword, all.front().name);
      for (const auto [name, end] : all) {
         const bool constant = is_constant(name + 1, end);
         if (constant) {
            const std::string declarator = folded(name, end);
            scopes_.back().declarations += fmt::format("{} {};", type, declarator);
         }
         scopes_.back().is_constant[code_[name]] = constant;
      }
      return all.back().end;
   }

   /// Whether the tokens name only constants, types and built-in functions.
   bool is_constant(size_t begin, size_t end) const
   {
      for (size_t i = begin; i < end; ++i) {
         if (code_.is_identifier(i) && code_[i - 1] != "." && !names_constant(i))
            return false;
      }
      return end < code_.size();
   }

   bool names_constant(size_t i) const
   {
      for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
         if (const auto found = scope->is_constant.find(code_[i]);
             found != scope->is_constant.end())
            return found->second;
      }
      return code_[past_dimensions(code_, i + 1)] == "(" || code_[i].starts_with("gl_Max") ||
             is_any_of(code_[i], {"true", "false"});
   }

   size_t fold_up_to(size_t begin, size_t end)
   {
      folded(begin, end);
      return end - 1;
   }

   /// Replaces the calls among the tokens with their values, and returns the text that results.
   std::string folded(size_t begin, size_t end)
   {
      std::string text;
      size_t copied = begin;
      for (size_t i = begin; i < end; ++i) {
         if (code_[i + 1] != "(" || !may_be_left_unfolded(code_[i]) || code_.closing(i + 1) >= end)
            continue;
         const size_t after = code_.closing(i + 1) + 1;
         const std::string_view call = code_.text(i, after);
         if (const std::string value = evaluate(unit_, in_scope(call)); !value.empty()) {
            edits_.replace(call, value + std::string(std::ranges::count(call, '\n'), '\n'));
            text.append(code_.text(copied, i)).append(value);
            copied = after;
         }
         i = after - 1;
      }
      return text.append(code_.text(copied, end));
   }

   /// The expression, inside blocks that declare the constants that it can see.
   std::string in_scope(std::string_view expression) const
   {
      std::string text;
      for (const Scope& scope : scopes_)
         text += "{" + scope.declarations;
      return text.append(expression).append(";").append(scopes_.size(), '}');
   }

   Unit& unit_;
   const Tokens& code_;
   TextEdits edits_;
   std::vector<Scope> scopes_;
};

} // namespace

bool fold_built_ins(Unit& unit)
try {
   return !unit.is_probe && Folder(unit).run();
} catch (const Error&) {
   return false; // The unit is at fault, and glslang's own error says how.
}

} // namespace halfpipe::glsl
