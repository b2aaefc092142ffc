// The phis of a block all take their sources at once, but moves run one after the other. This finds
// an order for the moves, and breaks each cycle with a temporary:
//
//    (a, b, c) = (b, a, a)     ->     c = a;  t = a;  a = b;  b = t

#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace halfpipe::adreno {

/// A copy between two different locations, which the caller numbers in any way. No two copies may
/// have the same destination.
struct ParallelCopy {
   uint64_t to = 0;
   uint64_t from = 0;
};

struct CopyStep {
   uint32_t copy = 0;
   /// This step only saves the copy's source in a temporary. A later step completes the copy.
   bool to_temporary = false;
};

/// An order in which no copy overwrites what a later one reads. Where it can, it keeps the
/// order in which the copies are given.
std::vector<CopyStep> sequence_copies(std::span<const ParallelCopy> copies);

} // namespace halfpipe::adreno
