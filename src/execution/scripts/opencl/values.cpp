#include "execution/scripts/opencl/values.h"

#include "compiler/nir/evaluate.h"
#include "util/bits.h"
#include "util/error.h"

#include <cmath>

namespace halfpipe::scripts::opencl {
namespace {

using Kind = ValueType::Kind;

/// This many ulps or more let any value pass.
constexpr double any_value_ulps = 1 << 24;

constexpr std::pair<std::string_view, ValueType> scalar_types[] = {
   {"char", {Kind::Signed, 1}},     {"uchar", {Kind::Unsigned, 1}}, {"short", {Kind::Signed, 2}},
   {"ushort", {Kind::Unsigned, 2}}, {"int", {Kind::Signed, 4}},     {"uint", {Kind::Unsigned, 4}},
   {"long", {Kind::Signed, 8}},     {"ulong", {Kind::Unsigned, 8}}, {"half", {Kind::Float, 2}},
   {"float", {Kind::Float, 4}},
};

constexpr std::pair<std::string_view, uint32_t> widths[] = {{"", 1},  {"2", 2}, {"3", 3},
                                                            {"4", 4}, {"8", 8}, {"16", 16}};

bool floats_match(uint64_t got_bits, uint64_t expected_bits, unsigned bit_size, Tolerance tolerance)
{
   const double got = nir::float_value(got_bits, bit_size);
   const double expected = nir::float_value(expected_bits, bit_size);
   if (got == expected || (std::isnan(got) && std::isnan(expected)) ||
       tolerance.amount >= any_value_ulps)
      return true;
   if (!std::isfinite(got) || !std::isfinite(expected))
      return false;
   if (!tolerance.in_ulps)
      return std::abs(got - expected) <= tolerance.amount;
   // The step away from zero, or for the largest float, the one before it.
   const double next = nir::float_value(expected_bits + 1, bit_size);
   const double neighbour = std::isinf(next) ? nir::float_value(expected_bits - 1, bit_size) : next;
   return std::abs(got - expected) <= tolerance.amount * std::abs(neighbour - expected);
}

} // namespace

std::optional<ValueType> value_type_named(std::string_view name)
{
   if (name.starts_with("double"))
      unsupported("64-bit floats (fp64)");
   for (auto [scalar, type] : scalar_types) {
      for (const auto& [suffix, components] : widths) {
         type.components = components;
         if (name.starts_with(scalar) && name.substr(scalar.size()) == suffix)
            return type;
      }
   }
   return std::nullopt;
}

std::optional<uint64_t> parse_value(std::string_view word, ValueType type)
{
   const std::string text(word);
   char* end = nullptr;
   uint64_t bits = 0;
   if (type.kind != Kind::Float) {
      const bool is_hex = text.find_first_of("xX") != std::string::npos;
      bits = std::strtoull(text.c_str(), &end, is_hex ? 16 : 10) & bit_mask(8 * type.scalar_bytes);
   } else {
      const auto value = static_cast<float>(std::strtod(text.c_str(), &end));
      bits = type.scalar_bytes == 2 ? to_half(value, Rounding::TowardZero)
                                    : std::bit_cast<uint32_t>(value);
   }
   return !text.empty() && end == text.c_str() + text.size() ? std::optional(bits) : std::nullopt;
}

std::string format_value(uint64_t bits, ValueType type)
{
   const unsigned bit_size = 8 * type.scalar_bytes;
   if (type.kind == Kind::Float)
      return fmt::format("{}", static_cast<float>(nir::float_value(bits, bit_size)));
   return type.kind == Kind::Signed ? fmt::format("{}", sign_extend(bits, bit_size))
                                    : fmt::format("{} ({:#x})", bits, bits);
}

bool matches(uint64_t got, uint64_t expected, ValueType type, Tolerance tolerance)
{
   const unsigned bit_size = 8 * type.scalar_bytes;
   if (type.kind == Kind::Float)
      return floats_match(got, expected, bit_size, tolerance);
   // Flipping the sign bit puts signed values in the order of unsigned ones.
   const uint64_t flip = type.kind == Kind::Signed ? uint64_t{1} << (bit_size - 1) : 0;
   got ^= flip;
   expected ^= flip;
   return static_cast<double>(got > expected ? got - expected : expected - got) <= tolerance.amount;
}

} // namespace halfpipe::scripts::opencl
