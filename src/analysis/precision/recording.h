// The work that the device gave a pipeline's shaders in one 32-bit run: vertices, quads,
// workgroups, and the memory that they started from. With it, replayer.h can run any part again
// without the script and without the rasterizer.

#pragma once

#include "analysis/precision/sites.h"
#include "execution/device/engine.h"

#include <deque>
#include <memory>

namespace halfpipe::precision {

struct RecordedPrimitive {
   std::array<device::Vertex, 4> vertices; ///< The last is the provoking one.
   /// The index of each in RecordedLaunch::vertices. Only set if there is a vertex shader.
   std::array<uint32_t, 4> vertex_indices{};
   bool front_facing = true;

   device::Primitive view() const
   {
      return {{&vertices[0], &vertices[1], &vertices[2]}, &vertices[3], front_facing};
   }
};

/// A draw or a dispatch, with a copy of all the memory that it could reach.
class RecordedLaunch {
public:
   RecordedLaunch(const device::Launch& original, std::span<const DescriptorSlot> layout);
   RecordedLaunch(const RecordedLaunch&) = delete;
   RecordedLaunch& operator=(const RecordedLaunch&) = delete;

   /// Undoes what shaders have written.
   void restore_memory();

   device::Launch launch;
   device::Bindings bindings;

   std::vector<device::VertexInput> vertices;
   std::vector<RecordedPrimitive> primitives;
   /// Every batch but the last is full, so a quad's index tells its batch. Their `primitives` are
   /// not set: `primitive_of_quad` gives those.
   std::deque<device::QuadBatch> batches;
   std::vector<uint32_t> primitive_of_quad;
   std::vector<device::Uvec3> workgroups;

private:
   struct Copy {
      const uint8_t* origin;
      device::Allocation memory;
      std::optional<device::Allocation> initial; ///< If shaders can write to it.
   };

   device::Memory copy_of(device::Memory memory, bool writable);

   std::vector<Copy> copies_;
};

struct Recording {
   InstrumentedPipeline instrumented;
   std::deque<RecordedLaunch> launches;
};

/// An engine that runs the recording's pipeline in 32 bits, and records all the work it is given.
std::unique_ptr<device::Engine> make_recorder(Recording& recording);

/// Copies everything about the quad except its primitive.
void append_quad(device::QuadBatch& to, const device::QuadBatch& from, unsigned quad);

/// Passes every call on to another engine. It is the base of those that change only some.
class ForwardingEngine : public device::Engine {
public:
   explicit ForwardingEngine(std::unique_ptr<Engine> inner) : inner_(std::move(inner)) {}

   const device::ShaderInterface& interface() const override { return inner_->interface(); }
   void begin(const device::Launch& launch) override { inner_->begin(launch); }
   void shade_vertices(std::span<const device::VertexInput> inputs,
                       std::span<device::Vertex> outputs) override
   {
      inner_->shade_vertices(inputs, outputs);
   }
   void shade_quads(const device::QuadBatch& batch, device::QuadOutputs& outputs) override
   {
      inner_->shade_quads(batch, outputs);
   }
   void run_workgroup(const device::Uvec3& id) override { inner_->run_workgroup(id); }

private:
   std::unique_ptr<Engine> inner_;
};

} // namespace halfpipe::precision
