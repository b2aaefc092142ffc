#pragma once

#include <type_traits>

namespace halfpipe {

/// A set of the members of an enum whose values are single bits.
template <typename Enum>
struct FlagSet {
   using Bits = std::underlying_type_t<Enum>;

   Bits bits = 0;

   constexpr FlagSet() = default;
   constexpr FlagSet(Enum flag) : bits(static_cast<Bits>(flag)) {}
   constexpr explicit FlagSet(Bits bits) : bits(bits) {}

   constexpr bool has(FlagSet all) const { return (bits & all.bits) == all.bits; }
   constexpr bool has_any(FlagSet any) const { return bits & any.bits; }
   constexpr bool empty() const { return bits == 0; }
   constexpr FlagSet without(FlagSet other) const { return FlagSet(Bits(bits & ~other.bits)); }

   constexpr FlagSet operator|(FlagSet other) const { return FlagSet(Bits(bits | other.bits)); }
   constexpr FlagSet operator&(FlagSet other) const { return FlagSet(Bits(bits & other.bits)); }
   constexpr FlagSet& operator|=(FlagSet other) { return *this = *this | other; }
   constexpr FlagSet& operator&=(FlagSet other) { return *this = *this & other; }
   friend constexpr bool operator==(FlagSet, FlagSet) = default;
};

} // namespace halfpipe

/// Makes `Enum::A | Enum::B` a FlagSet.
#define HALFPIPE_FLAG_OPERATORS(Enum)                                                              \
   constexpr FlagSet<Enum> operator|(Enum a, Enum b)                                               \
   {                                                                                               \
      return FlagSet<Enum>(a) | b;                                                                 \
   }
