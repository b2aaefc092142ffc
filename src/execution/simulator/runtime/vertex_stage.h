// Runs a vertex program: attributes and ids into registers, outputs back into vertices.

#pragma once

#include "execution/simulator/runtime/loaded_program.h"
#include "execution/simulator/wave.h"

namespace halfpipe::runtime {

class VertexStage : public LoadedProgram {
public:
   using LoadedProgram::LoadedProgram;

   void shade(std::span<const device::VertexInput> inputs, std::span<device::Vertex> outputs,
              uint32_t view_index);

private:
   void preload(std::span<const device::VertexInput> inputs, uint32_t view_index);
   void read_outputs(std::span<device::Vertex> vertices) const;

   sim::Wave wave_{executable, resources};
};

/// Where a component of a vertex output goes. Throws a Fault if there is no such place.
device::Word& place_of(device::Vertex& vertex, const Output& output, unsigned component);

} // namespace halfpipe::runtime
