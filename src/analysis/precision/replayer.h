// Runs chosen tasks of a recording again, with chosen sites in 16 bits. Triangles stay where the
// 32-bit run put them, so each fragment of one run has its partner in every other.

#pragma once

#include "analysis/precision/narrower.h"
#include "analysis/precision/outcome.h"
#include "analysis/precision/recording.h"

namespace halfpipe::precision {

using Tasks = std::vector<Task>; ///< Sorted.

Tasks all_tasks(const Recording& recording);

struct Pixel {
   int32_t x = 0;
   int32_t y = 0;
};

/// For an invocation of a quad.
Pixel pixel_of(const Recording& recording, const Invocation& invocation);

class Replayer {
public:
   /// The specimen need not be the recording's own, if it has the same interface.
   Replayer(const Specimen& specimen, Recording& recording, const Model& model);

   Policy policy_of(Treatment treatment) const { return {specimen_.sites.size(), treatment}; }

   /// A run in 32 bits also tells how long later ones may take.
   Outcome run_wide(const Tasks& tasks);
   Outcome run(const Tasks& tasks, const Policy& policy);
   /// With no witness, all invocations are. The vertices of a fragment that is one are too.
   Outcome trace(const Tasks& tasks, const Policy& policy, std::optional<Invocation> witness,
                 Trace& trace);

   /// How many sites a batch or a workgroup may pass before it is taken to be endless.
   uint64_t budget = 0;

private:
   using End = Outcome::End;

   void run_launch(std::span<const Task> tasks);
   End shade_vertices(uint32_t launch);
   void add_vertex(const Task& task);
   void run_quads(std::span<const Task> quads);
   void add_fragment(unsigned fiber);
   void run_workgroup(const Task& task);

   template <typename Call>
   End guarded(Call call);
   void add_entry(const Invocation& invocation, End end);
   void add_writes(std::span<const Write> writes, uint32_t invocation);
   bool is_witness(const Invocation& invocation) const;

   const Specimen& specimen_;
   Recording& recording_;
   Narrower narrower_;
   std::unique_ptr<device::Engine> engine_;
   bool narrows_varyings_;
   bool is_wide_ = false;

   // Of the run in progress.
   Outcome outcome_;
   std::optional<Invocation> witness_;
   unsigned retries_left_ = 0;
   RecordedLaunch* launch_ = nullptr;
   std::vector<device::Vertex> vertices_;
   End vertices_end_ = End::Normal;
   std::vector<Write> vertex_writes_;
   std::vector<Write> writes_;
   device::QuadOutputs outputs_;
};

} // namespace halfpipe::precision
