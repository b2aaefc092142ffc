// Runs a fragment program: what the rasterizer found into registers, colours and depth back out.

#pragma once

#include "execution/simulator/runtime/loaded_program.h"
#include "execution/simulator/wave.h"

namespace halfpipe::runtime {

class FragmentStage : public LoadedProgram {
public:
   using LoadedProgram::LoadedProgram;

   void shade(const device::QuadBatch& batch, device::QuadOutputs& outputs,
              const device::Launch& launch);

private:
   void preload(const Preload& preload, const device::QuadBatch& batch);
   void read_output(const Output& output, unsigned component, device::NumericType type,
                    device::QuadOutputs::Values& values) const;

   sim::Wave wave_{executable, resources};
   // The part of the batch that the wave holds.
   unsigned first_ = 0;
   unsigned count_ = 0;
};

} // namespace halfpipe::runtime
