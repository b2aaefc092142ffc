#include "compiler/nir/text/spell.h"

#include "compiler/nir/evaluate.h"
#include "util/bits.h"
#include "util/format.h"

#include <cmath>

namespace halfpipe::nir::text {
namespace {

std::string spell_number(uint64_t bits, unsigned bit_size, std::optional<BaseType> base)
{
   const int64_t integer = sign_extend(bits, bit_size);
   const bool is_small = integer >= -0x10000 && integer <= 0x10000;
   // If the use does not say what type a constant has, a moderate exponent suggests a float.
   const double value = bit_size >= 16 ? float_value(bits, bit_size) : NAN;
   const bool looks_float =
      !base && bit_size == 32 && std::fabs(value) >= 0x1p-16 && std::fabs(value) <= 0x1p16;
   if (looks_float || (base == BaseType::Float && std::isfinite(value))) {
      const std::string text =
         bit_size == 64 ? fmt::format("{}", value) : fmt::format("{}", static_cast<float>(value));
      return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
   }
   return is_small && base != BaseType::Float ? std::to_string(integer)
                                              : fmt::format("{:#x}", bits);
}

} // namespace

std::string spell(const std::string& text)
{
   std::string quoted = "\"";
   for (const unsigned char byte : text) {
      if (byte < ' ' || byte == '"' || byte == '\\')
         quoted += fmt::format("\\{:02x}", byte);
      else
         quoted += static_cast<char>(byte);
   }
   return quoted + '"';
}

std::string spell_constant(uint64_t bits, unsigned bit_size, std::optional<BaseType> base)
{
   if (bit_size == 1)
      return spell(bits != 0);
   const std::string number = spell_number(bits, bit_size, base);
   return bit_size == 32 ? number : fmt::format("{}:{}", number, bit_size);
}

} // namespace halfpipe::nir::text
