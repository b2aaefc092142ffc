#include "analysis/precision/session.h"

#include "execution/device/fault.h"
#include "execution/interpreter/engine.h"

namespace halfpipe::precision {
namespace {

struct NarrowParts {
   NarrowParts(const Pipeline& pipeline, const Options& options, const Model& model)
      : specimen(pipeline, options), narrower(specimen, model)
   {
   }

   Specimen specimen;
   Narrower narrower;
};

/// A fragment that faults is left out of the picture, and the rest is still drawn.
class NarrowEngine final : NarrowParts, public ForwardingEngine {
public:
   NarrowEngine(const Pipeline& pipeline, const Options& options, const Model& model,
                uint64_t budget)
      : NarrowParts(pipeline, options, model),
        ForwardingEngine(interp::make_engine(specimen.unit, {.hook = &narrower}))
   {
      narrower.budget = budget;
   }

   void shade_vertices(std::span<const device::VertexInput> inputs,
                       std::span<device::Vertex> outputs) override
   {
      narrower.executions = 0;
      ForwardingEngine::shade_vertices(inputs, outputs);
   }

   void shade_quads(const device::QuadBatch& batch, device::QuadOutputs& outputs) override
   try {
      narrower.executions = 0;
      ForwardingEngine::shade_quads(batch, outputs);
   } catch (const device::Fault&) {
      outputs.killed = ~device::InvocationMask{0};
   }

   void run_workgroup(const device::Uvec3& id) override
   {
      narrower.executions = 0;
      ForwardingEngine::run_workgroup(id);
   }
};

} // namespace

Session::Session(const Subject& subject, const Model& model) : subject(subject), model(model)
{
   wide = play(subject, [&](const Pipeline& pipeline) {
      return make_recorder(recordings.emplace_back(Recording{{pipeline, subject.options}}));
   });
   for (Recording& recording : recordings)
      examinations.emplace_back(recording.specimen, recording, model, all_tasks(recording));
}

bool Session::is_clean()
{
   return std::ranges::all_of(examinations,
                              [](Examination& exam) { return exam.damage().wrong.empty(); });
}

EngineMaker Session::narrow_engines() const
{
   uint64_t budget = 0;
   for (const Examination& exam : examinations)
      budget = std::max(budget, exam.replayer.budget);
   return [this, budget](const Pipeline& pipeline) {
      return std::make_unique<NarrowEngine>(pipeline, subject.options, model, budget);
   };
}

scripts::Picture Session::narrow_picture() const
try {
   return play(subject, narrow_engines()).picture;
} catch (const device::Fault&) {
   return {};
}

} // namespace halfpipe::precision
