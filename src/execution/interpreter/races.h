// Finds accesses to one byte whose order the program leaves open. Only a barrier that waits orders
// two invocations, and only within their workgroup.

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
      Rewrite, ///< A write of what is there already. It races as a read does, but not with writes.
      Atomic,
   };

   void start_launch() { pages_.clear(); }
   /// Each wave of vertices or fragments counts as a workgroup.
   void start_workgroup() { first_epoch_ = ++epoch_; }
   void pass_barrier() { ++epoch_; }

   /// Notes an access, and says whether it races with an earlier one. `per_workgroup` is for memory
   /// that each workgroup has anew.
   bool races(const device::Memory& bytes, Kind kind, uint32_t invocation, bool per_workgroup);

private:
   static constexpr uint32_t several = ~uint32_t{0};
   static constexpr unsigned page_bytes = 64;

   struct Visit {
      uint32_t epoch = 0; ///< 0 if there was none.
      uint32_t invocation = 0;
   };
   struct History {
      Visit read;
      Visit write;
      Visit atomic;
   };

   std::unordered_map<uintptr_t, std::array<History, page_bytes>> pages_;
   uint32_t epoch_ = 0;
   uint32_t first_epoch_ = 0; ///< Of this workgroup.
};

} // namespace halfpipe::interp
