// What the invocations of a run put out, and how visibly two runs differ.

#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

namespace halfpipe::precision {

/// The least that can be run by itself.
struct Task {
   enum class Kind : uint8_t { Vertex, Quad, Workgroup };

   uint32_t launch = 0;
   Kind kind = Kind::Quad;
   uint32_t index = 0;

   friend auto operator<=>(const Task&, const Task&) = default;
};

struct Invocation {
   Task task;
   uint32_t fiber = 0; ///< In its quad or workgroup.

   friend auto operator<=>(const Invocation&, const Invocation&) = default;
};

struct Result {
   enum class Kind : uint8_t {
      Colour, ///< Already clamped if its attachment clamps.
      Pixels, ///< A position or a point size.
      Depth,
      Number, ///< A float in a buffer, or a varying that nothing reads.
      Integer,
   };
   static constexpr uint32_t no_site = ~uint32_t{0};

   uint64_t place = 0; ///< Tells it from the invocation's other results.
   double value = 0;
   uint32_t site = no_site; ///< That wrote it to memory.
   Kind kind = Kind::Colour;
};

struct Outcome {
   enum class End : uint8_t { Normal, Discarded, Endless, Faulted };

   struct Entry {
      Invocation invocation;
      End end = End::Normal;
      uint32_t first_result = 0;
   };

   std::vector<Entry> entries;  ///< In the order of their invocations.
   std::vector<Result> results; ///< Undefined ones are left out.

   std::span<const Result> results_of(size_t entry) const;
};

/// Differences are measured so that one is visible if it is above 1.
class Yardstick {
public:
   static constexpr float worst = 127.5f; ///< From black to white.

   struct Difference {
      float size = 0;
      /// The results that differ most. Null if the two runs did not even do the same things.
      const Result* wide = nullptr;
      const Result* narrow = nullptr;
   };

   /// Takes from a whole 32-bit run how large the numbers that each site writes usually are.
   explicit Yardstick(const Outcome& wide);

   /// For two runs of the same tasks.
   Difference measure(const Outcome& wide, const Outcome& narrow, size_t entry) const;
   Difference measure(std::span<const Result> wide, std::span<const Result> narrow) const;

   /// What a difference of a Result::Kind::Number is a share of.
   double scale_of(const Result& wide) const;

private:
   float distance(const Result& wide, double narrow) const;

   std::vector<double> typical_; ///< By site.
};

} // namespace halfpipe::precision
