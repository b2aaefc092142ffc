// Finds data races. Two invocations race if they access the same byte, at least one of them changes
// it, they are not both atomic, and nothing orders them. Only a barrier that waits orders two
// invocations, and only within their workgroup.
//
// Time is counted in *epochs*. A new one starts with each workgroup, and after each barrier. For
// each byte, the detector remembers the last read, write and atomic, each with its epoch and its
// invocation. An earlier access is unordered with the present one if it was made by another
// workgroup, or by another invocation in the same epoch.

#pragma once

#include "execution/device/memory.h"

#include <array>
#include <unordered_map>

namespace halfpipe::interp {

class RaceDetector {
public:
   enum class Kind : uint8_t {
      Read,
      Write,
      /// A write of the value that is there already. It does not race with an earlier write, and
      /// otherwise counts as a read.
      SilentWrite,
      Atomic,
   };

   void start_launch() { pages_.clear(); }
   /// Each wave of vertices or fragments counts as a workgroup.
   void start_workgroup() { first_epoch_ = ++epoch_; }
   void pass_barrier() { ++epoch_; }

   /// Records an access, and returns whether it races with an earlier one. `per_workgroup` is for
   /// shared memory, of which each workgroup gets a new copy at the same host address.
   bool races(const device::Memory& bytes, Kind kind, uint32_t invocation, bool per_workgroup);

private:
   /// In place of an invocation, if more than one made the access.
   static constexpr uint32_t several = ~uint32_t{0};
   static constexpr unsigned page_bytes = 64;

   struct Access {
      uint32_t epoch = 0; ///< 0 if there was none.
      uint32_t invocation = 0;
   };
   struct History {
      Access read;
      Access write;
      Access atomic;
   };

   std::unordered_map<uintptr_t, std::array<History, page_bytes>> pages_;
   uint32_t epoch_ = 0;
   uint32_t first_epoch_ = 0; ///< Of the workgroup that is running.
};

} // namespace halfpipe::interp
