#include "compiler/glsl/unit.h"

#include "compiler/glsl/dialect.h"
#include "compiler/glsl/translate.h"
#include "compiler/glsl/workarounds/workarounds.h"
#include "util/error.h"

namespace halfpipe::glsl {
namespace {

/// Only what this source needs, since glslang reads the preamble anew for each.
std::string preamble_for(const Unit& unit, bool has_includes)
{
   std::string preamble;
   for (const std::string& define : unit.options.defines) {
      const size_t equals = define.find('=');
      preamble += fmt::format("#define {} {}\n", define.substr(0, equals),
                              equals == std::string::npos ? "1" : define.substr(equals + 1));
   }
   if (has_includes)
      preamble += "#extension GL_GOOGLE_include_directive : enable\n";
   return preamble;
}

void blank_version_line(const Tokens& words, TextEdits& edits)
{
   if (words[0] != "#" || words[1] != "version")
      return;
   for (size_t i = 0; i < words.size() && words.token(i).line == words.token(0).line; ++i)
      edits.replace(words[i], "");
}

} // namespace

Unit::Unit(const Source& source, const Tokens& tokens, const Options& options, Labels& labels)
   : source(source), tokens(tokens), options(options), labels(labels),
     has_includes_(tokens.mentions("include"))
{
   const std::optional<Version> declared = declared_version(tokens);
   own_version = declared.value_or(options.default_version.value_or(Version{}));
   if (!declared)
      forced_version = own_version;
   preamble = preamble_for(*this, has_includes_);
}

bool Unit::may_mention(std::string_view text) const
{
   return has_includes_ || source.text.find(text) != std::string::npos ||
          preamble.find(text) != std::string::npos;
}

bool Unit::hide_name(std::string_view name)
{
   return spellings.emplace(name, fmt::format("{}{}", hidden_prefix, name)).second;
}

std::string Unit::text() const
{
   if (is_rewritten_)
      return respelled(expansion_->text);
   return edited_source_ ? respelled(*edited_source_) : respelled(source.text, tokens);
}

std::string Unit::respelled(std::string_view included) const
{
   return respelled(included, Tokens(included));
}

std::string Unit::respelled(std::string_view text, const Tokens& words) const
{
   TextEdits edits(text);
   if (forced_version)
      blank_version_line(words, edits);
   unsigned include_line = 0; // A file's name stays as it is.
   for (size_t i = 0; !spellings.empty() && i < words.size(); ++i) {
      if (words[i] == "include" && words[i - 1] == "#")
         include_line = words.token(i).line;
      const auto spelling = spellings.find(words[i]);
      if (spelling == spellings.end() || words.token(i).line == include_line)
         continue;
      if (words[i - 1] != "extension")
         edits.replace(words[i], spelling->second);
      else if (words[i + 2] == "require") // A workaround provides it, so glslang need not know it.
         edits.replace(words[i + 2], "enable");
   }
   clamp_literals(words, edits);
   return edits.result();
}

Unit::Expansion::Expansion(std::string expanded)
   : text(std::move(expanded)), code(Tokens(text).without_directives())
{
}

std::string_view Unit::expanded_text()
{
   if (!expansion_)
      expansion_ = std::make_unique<Expansion>(preprocess(*this));
   return expansion_->text;
}

const Tokens& Unit::expanded_code()
{
   expanded_text();
   return expansion_->code;
}

void Unit::rewrite(TextEdits& edits)
{
   if (edits.empty())
      return;
   expansion_ = std::make_unique<Expansion>(edits.result());
   is_rewritten_ = true;
}

std::string own_spelling(std::string_view text)
{
   std::string result(text);
   for (size_t at = 0; (at = result.find(hidden_prefix, at)) != std::string::npos;)
      result.erase(at, hidden_prefix.size());
   return result;
}

} // namespace halfpipe::glsl
