// The copies on an edge happen at once, but moves run one after the other.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace halfpipe::adreno {

/// Between two different places, which are any numbers. No two copies go to the same place.
struct ParallelCopy {
   uint64_t to = 0;
   uint64_t from = 0;
};

struct CopyStep {
   uint32_t copy = 0;
   /// It breaks a cycle by moving the copy's source aside, and a later step takes it from there.
   bool to_temporary = false;
};

/// An order in which no copy overwrites what a later one reads. It keeps theirs where it can.
std::vector<CopyStep> sequence_copies(std::span<const ParallelCopy> copies);

} // namespace halfpipe::adreno
