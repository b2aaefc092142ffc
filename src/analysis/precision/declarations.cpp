#include "analysis/precision/declarations.h"

#include "compiler/glsl/tokens.h"
#include "execution/scripts/scanner.h"
#include "inputs/shader_test.h"
#include "util/file.h"
#include "util/text.h"

#include <algorithm>
#include <map>

namespace halfpipe::precision {
namespace {

using glsl::is_any_of;
using std::string_view;

/// The type whose precision statement governs this one; empty if it takes no precision.
string_view family_of(string_view type)
{
   const auto is_sized = [&](string_view prefix) {
      return type.starts_with(prefix) && type.size() > prefix.size() &&
             type.find_first_not_of("234x", prefix.size()) == string_view::npos;
   };
   if (type == "float" || is_sized("vec") || is_sized("mat"))
      return "float";
   if (type == "int" || type == "uint" || is_sized("ivec") || is_sized("uvec"))
      return "int";
   for (const string_view opaque : {"sampler", "isampler", "usampler", "image", "iimage", "uimage",
                                    "texture2D", "subpassInput"}) {
      if (type.starts_with(opaque))
         return type;
   }
   return {};
}

/// A stretch of GLSL in a file.
struct Stretch {
   string_view text;
   unsigned first_line = 1;
};

std::vector<Stretch> shaders_in_amber(string_view text)
{
   std::vector<Stretch> shaders;
   for (scripts::Scanner in(text, 1); in.find_word(); in.skip_line()) {
      if (!in.accept("SHADER"))
         continue;
      in.word("a stage");
      in.word("a name");
      const bool is_glsl = in.accept("GLSL");
      if (in.accept("TARGET_ENV"))
         in.word("an environment");
      if (const unsigned first_line = in.line() + 1; is_glsl && in.peek() != "FILE")
         shaders.push_back({in.text_until("END"), first_line});
   }
   return shaders;
}

std::vector<Stretch> shaders_in(const Source& source)
{
   if (has_extension(source.path, ".amber"))
      return shaders_in_amber(source.text);
   if (!has_extension(source.path, ".shader_test"))
      return {{source.text}};
   std::vector<Stretch> shaders;
   for (const auto& [name, text, line] : inputs::split_sections(source.text, source.path)) {
      if (name.ends_with(" shader"))
         shaders.push_back({text, line + 1});
   }
   return shaders;
}

class Finder {
public:
   void scan(const Source& source, uint32_t index, const Stretch& shader)
   {
      file_ = source.text.data();
      source_ = index;
      tokens_ = glsl::Tokens(shader.text, shader.first_line).without_directives();
      state_ = {};
      for (size_t i = 0; i < tokens_.size(); ++i) {
         if (family_of(at(i)).empty())
            follow_nesting(i);
         else
            read_type(i);
      }
   }

   std::vector<DeclarationGroup> groups;

private:
   string_view at(size_t i) const { return tokens_[i]; }

   void follow_nesting(size_t i)
   {
      const string_view sign = at(i);
      if (sign == "{" && state_.braces++ == 0)
         state_.in_function = at(i - 1) == ")";
      if (sign == "(" && state_.parentheses++ == 0) {
         state_.function = at(i - 1);
         state_.parameter = 0;
      }
      state_.braces -= sign == "}";
      state_.parentheses -= sign == ")";
      state_.parameter += sign == ",";
   }

   /// What the declarations of one group have in common; empty for one that stands alone.
   std::string key_of(size_t name) const
   {
      if (state_.braces)
         return state_.in_function ? "" : fmt::format(".{}", at(name));
      if (state_.parentheses)
         return fmt::format("{}#{}", state_.function, state_.parameter);
      return fmt::format("{}{}", at(name), at(name + 1) == "(" ? "()" : "");
   }

   std::string names_from(size_t name) const
   {
      std::string names(at(name));
      if (!state_.braces && (state_.parentheses || at(name + 1) == "("))
         return state_.parentheses ? names : names + "()";
      int depth = 0;
      for (size_t i = name; i < tokens_.size() && at(i) != ";" && depth >= 0; ++i) {
         depth += is_any_of(at(i), {"(", "[", "{"}) - is_any_of(at(i), {")", "]", "}"});
         if (depth == 0 && at(i) == ",")
            names.append(", ").append(at(i + 1));
      }
      return names;
   }

   void read_type(size_t type)
   {
      size_t qualifier = type;
      for (size_t i = type - 1; tokens_.is_identifier(i); --i) {
         if (is_any_of(at(i), {"lowp", "mediump", "highp"}))
            qualifier = i;
      }
      bool& default_is_highp = state_.highp_defaults[family_of(at(type))];
      if (at(qualifier - 1) == "precision") {
         default_is_highp = at(qualifier) == "highp";
         return;
      }

      size_t name = type + 1;
      while (at(name) == "[" && at(name + 2) == "]")
         name += 3;
      const bool is_unnamed =
         !state_.braces && state_.parentheses && is_any_of(at(name), {",", ")"});
      if (!tokens_.is_identifier(name) && !is_unnamed)
         return;
      add(key_of(name),
          {.source = source_,
           .line = tokens_.token(type).line,
           .begin = static_cast<size_t>(at(qualifier).data() - file_),
           .end = at(qualifier).data() - file_ + (qualifier == type ? 0 : at(qualifier).size()),
           .names = is_unnamed ? "" : names_from(name),
           .is_highp = qualifier == type ? default_is_highp : at(qualifier) == "highp"});
   }

   void add(const std::string& key, Declaration declaration)
   {
      const size_t group =
         key.empty() ? groups.size() : keys_.try_emplace(key, groups.size()).first->second;
      groups.resize(std::max(groups.size(), group + 1));
      groups[group].push_back(std::move(declaration));
   }

   struct State {
      int braces = 0;
      int parentheses = 0;
      bool in_function = false;
      string_view function;
      unsigned parameter = 0;
      std::map<string_view, bool> highp_defaults;
   };

   const char* file_ = nullptr;
   uint32_t source_ = 0;
   glsl::Tokens tokens_{""};
   State state_;
   std::map<std::string, size_t> keys_;
};

} // namespace

std::vector<DeclarationGroup> find_declarations(std::span<const Source> sources)
{
   Finder finder;
   for (uint32_t i = 0; i < sources.size(); ++i) {
      for (const Stretch& shader : shaders_in(sources[i]))
         finder.scan(sources[i], i, shader);
   }
   return std::move(finder.groups);
}

std::vector<Source> with_precision(std::span<const Source> sources,
                                   std::vector<Declaration> declarations, string_view precision)
{
   std::vector<Source> edited(sources.begin(), sources.end());
   std::ranges::sort(declarations, std::greater(), &Declaration::begin);
   for (const Declaration& at : declarations) {
      edited[at.source].text.replace(at.begin, at.end - at.begin,
                                     fmt::format("{}{}", precision, at.begin == at.end ? " " : ""));
   }
   return edited;
}

std::string line_of(std::span<const Source> sources, const std::string& file, unsigned line)
{
   const auto source = std::ranges::find(sources, file, &Source::path);
   if (source == sources.end() || !line)
      return {};
   const std::vector<string_view> lines = split_lines(source->text);
   return line <= lines.size() ? std::string(trimmed(lines[line - 1])) : "";
}

} // namespace halfpipe::precision
