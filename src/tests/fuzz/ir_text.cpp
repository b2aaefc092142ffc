#include "compiler/nir/text/parse.h"
#include "compiler/nir/text/print.h"
#include "tests/fuzz/target.h"
#include "util/error.h"

namespace halfpipe::fuzz {

bool try_input(std::string_view bytes)
{
   for (const nir::Shader& shader : nir::parse(bytes, "input.nir")) {
      const std::string text = nir::print(shader);
      try {
         const std::string again = nir::print(nir::parse(text, "printed.nir").at(0));
         require(again == text, fmt::format("this is printed as it was read:\n{}{}", text, again));
      } catch (const Error& error) {
         require(false, fmt::format("this is read ({}: {}):\n{}", error.line, error.what(), text));
      }
   }
   return true;
}

} // namespace halfpipe::fuzz
