// One compilation unit as glslang is to see it. The workarounds change its version, respell
// its words or rewrite its text; lines always keep their numbers.

#pragma once

#include "compiler/glsl/positions.h"
#include "compiler/glsl/tokens.h"

#include <map>
#include <memory>

namespace halfpipe::glsl {

class Unit {
public:
   /// `tokens` are those of the source's text. All the arguments must outlive the unit. `options`
   /// has the dialect and the default version settled.
   Unit(const Source& source, const Tokens& tokens, const Options& options, Labels& labels);

   const Source& source;
   const Tokens& tokens;
   const Options& options;
   Labels& labels;

   Version own_version;
   /// If set, the unit is parsed as this version, whatever its #version says. A desktop version
   /// is then that of the compatibility profile.
   std::optional<Version> forced_version;
   std::string preamble;
   /// Words to replace wherever they stand, in included files too.
   std::map<std::string, std::string, std::less<>> spellings;
   std::vector<Diagnostic> warnings;
   bool is_probe = false; ///< fold_built_ins made it, and must not be called on it in turn.

   Version version() const { return forced_version.value_or(own_version); }
   bool is_opengl() const { return options.dialect != Dialect::Vulkan; }
   bool is_desktop_opengl() const { return is_opengl() && !own_version.es; }
   bool has_includes() const { return has_includes_; }
   /// False only if neither the source, nor a macro, nor an included file can have `text` in it.
   bool may_mention(std::string_view text) const;

   /// Hides a name of the shader's own from glslang, which would take it for one of its own.
   /// Returns false if it is hidden already.
   bool hide_name(std::string_view name);

   /// What glslang is given for the source, and for a file that it includes.
   std::string text() const;
   std::string respelled(std::string_view included) const;

   /// Takes edits of the source's own text. It may be called once, before any of the three below.
   void edit_source(TextEdits& edits) { edited_source_ = edits.result(); }

   /// The text after the preprocessor, and its tokens outside directives. The first call costs
   /// about as much as parsing a small shader, so ask may_mention first.
   std::string_view expanded_text();
   const Tokens& expanded_code();
   /// Takes edits of the expanded text, which from now on is what glslang is given.
   void rewrite(TextEdits& edits);

private:
   struct Expansion {
      explicit Expansion(std::string expanded);

      std::string text;
      Tokens code;
   };

   std::string respelled(std::string_view text, const Tokens& words) const;

   std::optional<std::string> edited_source_;
   std::unique_ptr<const Expansion> expansion_;
   bool is_rewritten_ = false;
   bool has_includes_ = false;
};

/// Starts the names that hide_name makes.
constexpr std::string_view hidden_prefix = "halfpipe_hidden_";

/// A name or a message, with the names in it as the source has them.
std::string own_spelling(std::string_view text);

} // namespace halfpipe::glsl
