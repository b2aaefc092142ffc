#include "compiler/glsl/globals.h"

namespace halfpipe::glsl {
namespace {

bool is_opening(std::string_view token)
{
   return is_any_of(token, {"(", "[", "{"});
}

/// Its semicolon, or the last brace of a function.
size_t statement_end(const Tokens& code, size_t begin)
{
   const size_t end = code.find(begin, {";", "{"});
   return code[end] == "{" && code[end - 1] == ")" ? code.closing(end) : code.find(end, {";"});
}

/// The type of the statement whose first declarator is at `name`.
std::string_view type_before(const Tokens& code, size_t begin, size_t name)
{
   if (const size_t keyword = code.find(begin, {"struct", ";"}); keyword < name)
      return code[keyword + 1];
   size_t type = begin;
   for (size_t i = begin; i < name; i = is_opening(code[i]) ? code.closing(i) + 1 : i + 1)
      type = code.is_identifier(i) ? i : type;
   return code.text(type, name);
}

void add_variables(const Tokens& code, size_t begin, std::vector<GlobalVariable>& variables)
{
   const std::vector<Declarator> all = declarators(code, begin);
   for (const auto [name, end] : all) {
      const auto is_qualified = [&](std::string_view word) {
         return std::ranges::count(code.begin() + begin, code.begin() + all.front().name, word,
                                   &Token::text) > 0;
      };
      variables.push_back({.name = code[name],
                           .type = type_before(code, begin, all.front().name),
                           .declarator = code.text(name, end),
                           .semicolon = code[all.back().end],
                           .is_uniform = is_qualified("uniform"),
                           .has_binding = is_qualified("binding"),
                           .has_initializer = code[past_dimensions(code, name + 1)] == "="});
   }
}

} // namespace

size_t past_dimensions(const Tokens& code, size_t i)
{
   while (code[i] == "[")
      i = code.closing(i) + 1;
   return i;
}

std::vector<Declarator> declarators(const Tokens& code, size_t begin)
{
   std::vector<Declarator> found;
   const size_t end = statement_end(code, begin);
   for (size_t i = begin; code[end] == ";" && i < end; ++i) {
      if (is_opening(code[i])) {
         i = code.closing(i);
      } else if (code.is_identifier(i) &&
                 is_any_of(code[past_dimensions(code, i + 1)], {"=", ",", ";"})) {
         found.push_back({i, code.find(i, {",", ";"})});
         i = found.back().end;
      }
   }
   return found;
}

std::vector<GlobalVariable> global_variables(const Tokens& code)
{
   std::vector<GlobalVariable> variables;
   for (size_t begin = 0; begin < code.size(); begin = statement_end(code, begin) + 1)
      add_variables(code, begin, variables);
   return variables;
}

bool is_declared_at(const Tokens& code, size_t i)
{
   const bool follows_type =
      code[i - 1] == "]" ||
      (code.is_identifier(i - 1) && !is_any_of(code[i - 1], {"return", "else", "do", "case"}));
   return follows_type && is_any_of(code[i + 1], {"(", ")", "[", "=", ",", ";"});
}

bool declares(const Tokens& code, std::string_view name)
{
   for (size_t i = 0; i < code.size(); ++i) {
      if (code[i] == name && is_declared_at(code, i))
         return true;
   }
   return false;
}

} // namespace halfpipe::glsl
