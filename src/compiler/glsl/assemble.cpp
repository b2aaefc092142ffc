#include "compiler/glsl/assemble.h"

#include "util/error.h"

#include <spirv-tools/libspirv.hpp>

#include <algorithm>

namespace halfpipe::glsl {
namespace {

constexpr spv_target_env versions[] = {
   SPV_ENV_UNIVERSAL_1_0, SPV_ENV_UNIVERSAL_1_1, SPV_ENV_UNIVERSAL_1_2, SPV_ENV_UNIVERSAL_1_3,
   SPV_ENV_UNIVERSAL_1_4, SPV_ENV_UNIVERSAL_1_5, SPV_ENV_UNIVERSAL_1_6};
constexpr unsigned newest_minor_version = std::size(versions) - 1;

/// The disassembler notes the version in a comment above the first instruction.
unsigned noted_minor_version(std::string_view text)
{
   constexpr std::string_view note = "; Version: 1.";
   const std::string_view heading = text.substr(0, text.find("OpCapability"));
   const size_t start = heading.find(note);
   if (start == heading.npos || start + note.size() == heading.size())
      return newest_minor_version;
   return std::min<unsigned>(heading[start + note.size()] - '0', newest_minor_version);
}

} // namespace

std::vector<uint32_t> assemble_spirv(std::string_view text, const std::string& file,
                                     unsigned first_line, std::optional<unsigned> minor_version)
{
   const unsigned minor = minor_version.value_or(noted_minor_version(text));
   if (minor > newest_minor_version)
      throw Unsupported(fmt::format("SPIR-V 1.{}", minor), file, first_line);

   std::string message = "not SPIR-V assembly";
   unsigned line = first_line;
   spvtools::SpirvTools tools(versions[minor]);
   tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t& position, const char* what) {
         message = what;
         line = first_line + position.line;
      });

   std::vector<uint32_t> words;
   if (!tools.Assemble(text.data(), text.size(), &words))
      throw Error(message, file, line);
   return words;
}

bool is_valid_spirv(std::span<const uint32_t> words)
{
   spvtools::ValidatorOptions options;
   options.SetSkipBlockLayout(true);
   spvtools::SpirvTools tools(versions[std::min(words[1] >> 8 & 0xff, newest_minor_version)]);
   tools.SetMessageConsumer(
      [](spv_message_level_t, const char*, const spv_position_t&, const char*) {});
   return tools.Validate(words.data(), words.size(), options);
}

} // namespace halfpipe::glsl
