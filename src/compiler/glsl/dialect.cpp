#include "compiler/glsl/dialect.h"

#include "util/text.h"

#include <algorithm>
#include <charconv>

namespace halfpipe::glsl {
namespace {

void skip_past(std::string_view& text, std::string_view end)
{
   const size_t at = text.find(end);
   text.remove_prefix(at == std::string_view::npos ? text.size() : at + end.size());
}

/// Removes and returns the next word or other character, passing over comments. Empty at the end.
std::string_view take_token(std::string_view& text)
{
   while (!text.empty()) {
      if (text.starts_with("//"))
         skip_past(text, "\n");
      else if (text.starts_with("/*"))
         skip_past(text = text.substr(2), "*/");
      else if (std::isspace(static_cast<unsigned char>(text[0])))
         text.remove_prefix(1);
      else
         break;
   }
   const size_t word = std::ranges::find_if_not(text, is_word_character) - text.begin();
   const std::string_view token = text.substr(0, std::max<size_t>(word, 1));
   text.remove_prefix(token.size());
   return token;
}

bool is_among(std::string_view token, std::initializer_list<std::string_view> words)
{
   return std::ranges::find(words, token) != words.end();
}

/// Whether what follows `uniform` is neither a block nor opaque.
bool declares_loose_uniform(std::string_view rest)
{
   for (std::string_view token; !(token = take_token(rest)).empty() && token != ";";) {
      for (const std::string_view sign : {"{", "sampler", "image", "texture", "subpass"}) {
         if (token.find(sign) != std::string_view::npos)
            return false;
      }
   }
   return true;
}

/// Whether there is something that Vulkan forbids. Macros can hide it or fake it.
bool looks_like_opengl(std::string_view text)
{
   int depth = 0;
   bool has_layout = false;
   for (std::string_view token; !(token = take_token(text)).empty();) {
      depth += is_among(token, {"(", "{"}) - is_among(token, {")", "}"});
      if (is_among(token, {"gl_VertexID", "gl_InstanceID", "gl_FragColor", "gl_FragData",
                           "atomic_uint", "compatibility", "varying", "attribute"}))
         return true;
      if (depth > 0)
         continue;
      if (is_among(token, {"layout", ";", "}"}))
         has_layout = token == "layout";
      if (token == "uniform" && declares_loose_uniform(text))
         return true;
      if (std::string_view rest = text; !has_layout && is_among(token, {"in", "out", "uniform"}) &&
                                        take_token(rest) != "gl_PerVertex")
         return true;
   }
   return false;
}

} // namespace

std::optional<Version> declared_version(std::string_view text)
{
   if (take_token(text) != "#" || take_token(text) != "version")
      return std::nullopt;
   const std::string_view digits = take_token(text);
   Version version;
   std::from_chars(digits.begin(), digits.end(), version.number);
   version.es = version.number == 100 || take_token(text) == "es";
   return version;
}

bool mentions(std::string_view text, std::string_view identifier)
{
   for (size_t at = 0; (at = text.find(identifier, at)) != std::string_view::npos;) {
      const bool starts = at == 0 || !is_word_character(text[at - 1]);
      at += identifier.size();
      if (starts && (at == text.size() || !is_word_character(text[at])))
         return true;
   }
   return false;
}

Version version_for_glslang(std::string_view text, Version version)
{
   if (version.es || version.number >= 150)
      return version;
   if (version.number == 140 && mentions(text, "inverse"))
      return {150};
   if (mentions(text, "GL_ARB_explicit_attrib_location") && mentions(text, "index"))
      return {150};
   if (version.number < 140 && mentions(text, "GL_ARB_draw_instanced"))
      return {140};
   return version;
}

std::vector<Dialect> likely_dialects(std::span<const Source> sources)
{
   bool opengl = false;
   for (const Source& source : sources) {
      const std::optional<Version> version = declared_version(source.text);
      if (!version || version->number < (version->es ? 310 : 140))
         return {Dialect::OpenGl};
      opengl = opengl || looks_like_opengl(source.text);
   }
   if (opengl)
      return {Dialect::OpenGl, Dialect::Vulkan};
   return {Dialect::Vulkan, Dialect::OpenGl};
}

} // namespace halfpipe::glsl
