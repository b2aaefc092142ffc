// The outputs in which two trials differ.

#pragma once

#include "execution/verify/trial.h"

namespace halfpipe::verify {

/// One output of a trial.
struct Place {
   enum class Kind : uint8_t {
      // Of a vertex.
      Position,
      PointSize,
      Layer,
      ViewportIndex,
      ClipDistance,
      CullDistance,
      Varying,
      // Of a fragment.
      Discard,
      Colour,
      Depth,
      SampleMask,
      StencilReference,

      Memory,
   };

   Kind kind;
   uint32_t owner = 0; ///< The vertex, the fragment or the block of memory.
   uint32_t index = 0; ///< The component, the slot or the byte.

   bool is_of_vertex() const { return kind <= Kind::Varying; }
   bool is_of_fragment() const { return !is_of_vertex() && kind != Kind::Memory; }
   friend auto operator<=>(const Place&, const Place&) = default;
};

/// How a word is read.
enum class Reading : uint8_t { Integer, Float, Half, Unknown };

struct Difference {
   Place place;
   device::Word expected;
   device::Word got;
   Reading reading = Reading::Integer;
};

enum class Varyings : uint8_t { SameSlots, AnySlots };

/// The outputs that are defined in `expected` and not the same in `got`. Floats are the same if
/// both are NaN, or if they differ only by a flushed denormal.
std::vector<Difference> differences(const Trial& expected, const Trial& got, Varyings varyings);

std::string describe(const Difference& difference, const Trial& expected);

/// The first of differences(), in words.
std::optional<std::string> first_difference(const Trial& expected, const Trial& got,
                                            Varyings varyings);

} // namespace halfpipe::verify
