#include "compiler/glsl/assemble.h"

#include "util/error.h"

#include <spirv-tools/libspirv.hpp>

namespace halfpipe::glsl {

std::vector<uint32_t> assemble_spirv(std::string_view text, const std::string& file,
                                     unsigned first_line, unsigned minor_version)
{
   constexpr spv_target_env versions[] = {
      SPV_ENV_UNIVERSAL_1_0, SPV_ENV_UNIVERSAL_1_1, SPV_ENV_UNIVERSAL_1_2, SPV_ENV_UNIVERSAL_1_3,
      SPV_ENV_UNIVERSAL_1_4, SPV_ENV_UNIVERSAL_1_5, SPV_ENV_UNIVERSAL_1_6};
   if (minor_version >= std::size(versions))
      throw Unsupported(fmt::format("SPIR-V 1.{}", minor_version), file, first_line);

   std::string message = "not SPIR-V assembly";
   unsigned line = first_line;
   spvtools::SpirvTools tools(versions[minor_version]);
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

} // namespace halfpipe::glsl
