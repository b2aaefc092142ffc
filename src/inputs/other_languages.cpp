#include "inputs/other_languages.h"

#include "util/file.h"

#include <algorithm>
#include <vector>

namespace halfpipe::inputs {
namespace {

struct OtherLanguage {
   std::string name;
   std::vector<std::string_view> extensions;
   std::vector<std::string_view> marks; ///< Text that GLSL does not have.
   std::string command;
};

/// Slang comes before HLSL, whose marks it has too.
std::vector<OtherLanguage> other_languages()
{
   return {
      {"WGSL",
       {".wgsl"},
       {"@vertex", "@fragment", "@compute", "@group("},
       "naga FILE.wgsl out.spv"},
      {"Slang", {".slang"}, {"[shader(\""}, "slangc FILE -target spirv -g -o out.spv"},
      {"HLSL",
       {".hlsl", ".hlsli", ".fx"},
       {"SV_Target", "SV_TARGET", "SV_Position", "SV_POSITION", "[numthreads", "cbuffer ",
        ": register("},
       "dxc -spirv -T ps_6_0 -E main -fspv-debug=vulkan-with-source FILE -Fo out.spv"},
   };
}

bool is_named_as(const OtherLanguage& language, std::string_view path)
{
   return std::ranges::any_of(language.extensions, [&](std::string_view extension) {
      return has_extension(path, extension);
   });
}

} // namespace

bool has_other_languages_name(std::string_view path)
{
   return std::ranges::any_of(other_languages(), [&](const OtherLanguage& language) {
      return is_named_as(language, path);
   });
}

std::optional<std::string> advice_on_other_language(std::string_view path, std::string_view text)
{
   const auto is_in_text = [&](std::string_view mark) { return text.find(mark) != text.npos; };
   // RetroArch's GLSL is named .slang too.
   if (is_in_text("#version"))
      return std::nullopt;
   const bool name_says = has_other_languages_name(path);
   for (const OtherLanguage& language : other_languages()) {
      if (name_says ? is_named_as(language, path) : std::ranges::any_of(language.marks, is_in_text))
         return "it looks like " + language.name +
                ", which halfpipe takes only as SPIR-V: make that with a command such as '" +
                language.command + "'";
   }
   return std::nullopt;
}

} // namespace halfpipe::inputs
