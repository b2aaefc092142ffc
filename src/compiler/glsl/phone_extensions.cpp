#include "compiler/glsl/phone_extensions.h"

#include "compiler/glsl/rewriting.h"

#include <fmt/format.h>

namespace halfpipe::glsl {
namespace {

constexpr std::string_view offered[] = {
   "GL_ARM_shader_framebuffer_fetch", "GL_ARM_shader_framebuffer_fetch_depth_stencil",
   "GL_EXT_shader_framebuffer_fetch", "GL_EXT_shader_framebuffer_fetch_non_coherent",
   "GL_KHR_blend_equation_advanced",  "GL_KHR_blend_equation_advanced_coherent",
};

void mark_yuv_resources(const PhoneFeatures& features, ProgramInterface& interface)
{
   interface.has_yuv_output = features.has_yuv_output;
   for (Resource& resource : interface.resources)
      resource.is_raw_yuv = std::ranges::count(features.yuv_samplers, resource.field.name) > 0;
}

} // namespace

void offer_phone_extensions(Unit& unit)
{
   for (const std::string_view extension : offered) {
      // No macro that starts with GL_ may be defined, but a hidden one may.
      if (unit.is_opengl() && unit.may_mention(extension) && unit.hide_name(extension))
         unit.preamble += fmt::format("#define {} 1\n", extension);
   }
}

bool is_phone_word(std::string_view word)
{
   return word.starts_with("blend_support_") ||
          (word.starts_with("GL_") && word.find("_shader_framebuffer_fetch") != word.npos);
}

PhoneFeatures rewrite_phone_extensions(std::span<Unit> units)
{
   PhoneFeatures features;
   for (Unit& unit : units) {
      if (unit.may_mention("GL_EXT_YUV_target"))
         rewrite_yuv_target(unit, features);
      if (unit.is_opengl() && unit.source.stage == Stage::Fragment &&
          unit.may_mention("_shader_framebuffer_fetch"))
         rewrite_framebuffer_fetch(unit, features);
   }
   rewrite_advanced_blending(units, features);
   return features;
}

void link_phone_features(const PhoneFeatures& features, std::span<Editor> modules,
                         ProgramInterface& interface)
{
   mark_yuv_resources(features, interface);
   interface.blend_equations = features.blend_equations;
   for (Editor& module : modules) {
      if (module.stage() != Stage::Fragment || features.fetched.empty())
         continue;
      module.commit();
      read_attachments(features.fetched, module, interface);
      if (features.blend_equations)
         blend_color_output(module);
   }
}

} // namespace halfpipe::glsl
