// The waves of a compute workgroup, with their shared memory and barriers.

#pragma once

#include "execution/device/engine.h"
#include "execution/simulator/wave.h"

#include <memory>

namespace halfpipe::sim {

class Workgroup {
public:
   /// Throws a Fault if a workgroup of this size cannot run.
   Workgroup(const Executable& executable, Resources& resources, const device::Uvec3& size,
             uint32_t extra_shared_bytes = 0);

   const device::Uvec3& size() const { return size_; }

   /// Runs the waves in turn, lowest first, each as far as its next barrier.
   void run(const device::Uvec3& id);

private:
   void start(Wave& wave, unsigned index, const device::Uvec3& id);

   const Executable& executable_;
   device::Uvec3 size_;
   unsigned invocations_;
   unsigned wave_count_;
   /// The local id's x, y and z of each invocation, padded to whole waves.
   std::array<std::vector<uint32_t>, 3> local_ids_;
   /// Without a barrier, the waves take turns in one.
   std::vector<std::unique_ptr<Wave>> waves_;
   device::Allocation shared_memory_;
};

} // namespace halfpipe::sim
