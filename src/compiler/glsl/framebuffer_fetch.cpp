// Framebuffer fetch, in the text. An `inout` output becomes an `out`, and a built-in such as
// gl_LastFragData becomes a plain global. attachment_reads.cpp fills both as the shader starts.

#include "compiler/glsl/globals.h"
#include "compiler/glsl/phone_extensions.h"
#include "compiler/glsl/rewriting.h"

#include <fmt/format.h>

namespace halfpipe::glsl {
namespace {

constexpr std::string_view coherent_extension = "GL_EXT_shader_framebuffer_fetch";
constexpr std::string_view non_coherent_extension = "GL_EXT_shader_framebuffer_fetch_non_coherent";

struct BuiltIn {
   std::string_view name;
   std::string_view type;
   std::string_view dimensions;
   uint32_t attachment;
};

constexpr BuiltIn last_data = {"gl_LastFragData", "mediump vec4", "[gl_MaxDrawBuffers]", 0};
constexpr BuiltIn last_color = {"gl_LastFragColorARM", "mediump vec4", "", 0};
constexpr BuiltIn last_depth = {"gl_LastFragDepthARM", "highp float", "", depth_attachment};
constexpr BuiltIn last_stencil = {"gl_LastFragStencilARM", "lowp int", "", stencil_attachment};

class FetchRewriter {
public:
   FetchRewriter(Unit& unit, PhoneFeatures& features)
      : unit_(unit), code_(unit.expanded_code()), edits_(unit.expanded_text()), features_(features)
   {
   }

   void run()
   {
      if (enables(unit_, coherent_extension) || enables(unit_, non_coherent_extension)) {
         rewrite_outputs();
         provide(last_data);
      }
      if (enables(unit_, "GL_ARM_shader_framebuffer_fetch"))
         provide(last_color);
      if (enables(unit_, "GL_ARM_shader_framebuffer_fetch_depth_stencil")) {
         provide(last_depth);
         provide(last_stencil);
      }
      unit_.rewrite(edits_);
   }

private:
   /// Parameters are inside brackets, which `find` passes over.
   void rewrite_outputs()
   {
      for (size_t i = code_.find(0, {"inout"}); code_[i] == "inout";
           i = code_.find(i + 1, {"inout"})) {
         edits_.replace(code_[i], "out");
         const bool is_coherent = !take_noncoherent(i);
         for (const Declarator declarator : declarators(code_, i + 1)) {
            features_.fetched.push_back(
               {.name = own_spelling(code_[declarator.name]), .is_coherent = is_coherent});
         }
      }
   }

   void provide(const BuiltIn& built_in)
   {
      const std::string name = fmt::format("halfpipe_{}", built_in.name);
      FetchedVariable variable = {name, built_in.attachment};
      bool is_mentioned = false;
      bool is_redeclared = false;
      for (size_t i = 0; i < code_.size(); ++i) {
         if (code_[i] != built_in.name)
            continue;
         is_mentioned = true;
         edits_.replace(code_[i], name);
         if (is_declared_at(code_, i)) {
            is_redeclared = true;
            variable.is_coherent = !take_noncoherent(i);
         }
      }
      if (is_mentioned)
         features_.fetched.push_back(variable);
      if (is_mentioned && !is_redeclared) {
         const std::string declaration =
            fmt::format("{} {}{};", built_in.type, name, built_in.dimensions);
         edits_.insert_before(code_[0], inserted_code(unit_, declaration));
      }
   }

   /// Removes `layout(noncoherent)` from the declaration around token `inside`, if it has that.
   bool take_noncoherent(size_t inside)
   {
      size_t i = inside;
      while (i > 0 && !is_any_of(code_[i - 1], {";", "}"}))
         --i;
      for (const size_t end = code_.find(i, {";"}); i < end; ++i) {
         if (code_[i] == "noncoherent" && is_layout_qualifier(code_, i)) {
            remove_layout_qualifier(code_, i, edits_);
            return true;
         }
      }
      return false;
   }

   Unit& unit_;
   const Tokens& code_;
   TextEdits edits_;
   PhoneFeatures& features_;
};

} // namespace

void rewrite_framebuffer_fetch(Unit& unit, PhoneFeatures& features)
{
   FetchRewriter(unit, features).run();
}

} // namespace halfpipe::glsl
