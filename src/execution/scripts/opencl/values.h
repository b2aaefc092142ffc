// The numbers of a test: OpenCL C's scalar and vector types, as text and as bytes.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace halfpipe::scripts::opencl {

struct ValueType {
   enum class Kind : uint8_t { Signed, Unsigned, Float };

   Kind kind = Kind::Signed;
   uint32_t scalar_bytes = 4;
   uint32_t components = 1;

   /// A vector of three takes the room of four.
   uint32_t bytes() const { return scalar_bytes * (components == 3 ? 4 : components); }
   /// Of scalar `i` in an array of this type.
   uint64_t offset_of(uint64_t i) const
   {
      return i / components * bytes() + i % components * scalar_bytes;
   }
};

struct Tolerance {
   double amount = 0;
   bool in_ulps = false;
};

/// From a name such as "uchar4". Throws Unsupported for doubles.
std::optional<ValueType> value_type_named(std::string_view name);

/// The bits of one scalar, or nothing if the word is no number.
std::optional<uint64_t> parse_value(std::string_view word, ValueType type);
std::string format_value(uint64_t bits, ValueType type);

bool matches(uint64_t got, uint64_t expected, ValueType type, Tolerance tolerance);

} // namespace halfpipe::scripts::opencl
