// The outputs in which two runs on the same seed differ.

#pragma once

#include "execution/verify/seeded_run.h"

namespace halfpipe::verify {

/// Names one output of a run.
struct OutputId {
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
   uint32_t owner = 0; ///< The index of the vertex, the fragment or the block of memory.
   uint32_t index = 0; ///< The component, the slot or the byte.

   bool is_of_vertex() const { return kind <= Kind::Varying; }
   bool is_of_fragment() const { return !is_of_vertex() && kind != Kind::Memory; }
   friend auto operator<=>(const OutputId&, const OutputId&) = default;
};

/// What a word holds, which decides when two words count as equal.
enum class WordType : uint8_t { Integer, Float, Half, Unknown };

struct Difference {
   OutputId output;
   device::Word expected;
   device::Word got;
   WordType type = WordType::Integer;
};

/// Whether both runs keep their varyings in the same slots. If they may not, varyings are not
/// compared directly, only through what the fragment shader makes of them.
enum class Varyings : uint8_t { SameSlots, AnySlots };

/// The outputs that are defined in `expected` and not the same in `got`. Floats are the same if
/// both are NaN, or if they differ only by a flushed denormal.
std::vector<Difference> differences(const SeededRun& expected, const SeededRun& got,
                                    Varyings varyings);

std::string describe(const Difference& difference, const SeededRun& expected);

/// The first of differences(), in words.
std::optional<std::string> first_difference(const SeededRun& expected, const SeededRun& got,
                                            Varyings varyings);

} // namespace halfpipe::verify
