// How piglit's commands write their arguments.

#pragma once

#include "compiler/glsl/program_interface.h"
#include "execution/scripts/scanner.h"
#include "inputs/shader_test.h"

#include <array>
#include <bit>

namespace halfpipe::scripts::piglit {

inline Scanner scan(const inputs::Section& section)
{
   return {section.text, section.first_line, {.separators = "(),;", .number_suffixes = "uUfF"}};
}

/// A hexadecimal number gives the bits of the float.
inline float read_float(Scanner& in)
{
   const Number number = in.number();
   return number.hex ? std::bit_cast<float>(static_cast<uint32_t>(number.integer))
                     : static_cast<float>(number.real);
}

template <size_t N>
std::array<float, N> read_floats(Scanner& in)
{
   std::array<float, N> values;
   for (float& value : values)
      value = read_float(in);
   return values;
}

inline uint32_t read_bits(Scanner& in, glsl::Scalar type)
{
   return type == glsl::Scalar::Float ? std::bit_cast<uint32_t>(read_float(in))
                                      : in.number().integer;
}

constexpr Keyword<glsl::Scalar> scalar_types[] = {
   {"float", glsl::Scalar::Float},
   {"int", glsl::Scalar::Int},
   {"uint", glsl::Scalar::Uint},
};

} // namespace halfpipe::scripts::piglit
