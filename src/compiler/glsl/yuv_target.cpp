// GL_EXT_YUV_target. Its sampler and its output pass Y, U and V as they are, so they differ from
// others only in what the caller binds. glslang has the sampler, and this adds the rest.

#include "compiler/glsl/globals.h"
#include "compiler/glsl/phone_extensions.h"
#include "compiler/glsl/rewriting.h"

namespace halfpipe::glsl {
namespace {

// A standard is the weights of red and blue in the luma, and how much of 0 to 1 the luma and the
// chroma span. Those of video leave room at both ends.
constexpr std::string_view conversions = R"(
   struct yuvCscStandardEXT {
      highp vec2 weights;
      highp float black, luma_span, chroma_span;
   };
   const yuvCscStandardEXT itu_601 =
      yuvCscStandardEXT(vec2(0.299, 0.114), 16.0 / 255.0, 219.0 / 255.0, 224.0 / 255.0);
   const yuvCscStandardEXT itu_601_full_range =
      yuvCscStandardEXT(vec2(0.299, 0.114), 0.0, 1.0, 1.0);
   const yuvCscStandardEXT itu_709 =
      yuvCscStandardEXT(vec2(0.2126, 0.0722), 16.0 / 255.0, 219.0 / 255.0, 224.0 / 255.0);

   highp vec3 rgb_2_yuv(highp vec3 rgb, yuvCscStandardEXT standard)
   {
      highp vec2 k = standard.weights;
      highp float luma = dot(rgb, vec3(k.x, 1.0 - k.x - k.y, k.y));
      highp vec2 chroma = (rgb.br - luma) * (0.5 * standard.chroma_span / (1.0 - k.yx));
      return vec3(luma * standard.luma_span + standard.black, chroma + 128.0 / 255.0);
   }

   highp vec3 yuv_2_rgb(highp vec3 yuv, yuvCscStandardEXT standard)
   {
      highp vec2 k = standard.weights;
      highp float luma = (yuv.x - standard.black) * (1.0 / standard.luma_span);
      // How far red and blue lie from the luma.
      highp vec2 apart = (yuv.zy - 128.0 / 255.0) * (2.0 * (1.0 - k) / standard.chroma_span);
      return luma + vec3(apart.x, dot(apart, k / (k.x + k.y - 1.0)), apart.y);
   })";

} // namespace

void rewrite_yuv_target(Unit& unit, PhoneFeatures& features)
{
   const Tokens& code = unit.expanded_code();
   if (!enables(unit, "GL_EXT_YUV_target"))
      return;
   TextEdits edits(unit.expanded_text());
   if (std::ranges::any_of(code, [](const Token& token) {
          return is_any_of(token.text, {"yuvCscStandardEXT", "rgb_2_yuv", "yuv_2_rgb"});
       }))
      edits.insert_before(code[0], inserted_code(unit, conversions));

   for (size_t i = 0; unit.source.stage == Stage::Fragment && i < code.size(); ++i) {
      if (code[i] == "yuv" && is_layout_qualifier(code, i)) {
         remove_layout_qualifier(code, i, edits);
         features.has_yuv_output = true;
      }
   }
   for (const GlobalVariable& variable : global_variables(code)) {
      if (variable.type.starts_with("__samplerExternal2DY2YEXT"))
         features.yuv_samplers.push_back(own_spelling(variable.name));
   }
   unit.rewrite(edits);
}

} // namespace halfpipe::glsl
