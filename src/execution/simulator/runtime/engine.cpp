#include "execution/simulator/runtime/engine.h"

#include "execution/simulator/runtime/binning_check.h"
#include "execution/simulator/runtime/fragment_stage.h"
#include "execution/simulator/runtime/interface.h"
#include "execution/simulator/workgroup.h"

namespace halfpipe::runtime {
namespace {

class SimulatorEngine final : public Engine {
public:
   SimulatorEngine(CompiledPipeline pipeline, const Options& options)
      : pipeline_(std::move(pipeline))
   {
      for (const Program& program : pipeline_.programs)
         load(program, options);
      sim::check_pipeline_constants(pipeline_.programs, pipeline_.gpu);
      for (const LoadedProgram* stage : stages_)
         describe(stage->program, interface_);
   }

   const device::ShaderInterface& interface() const override { return interface_; }

   void begin(const device::Launch& launch) override
   {
      if (launch.grid.extra_shared_bytes != launch_.grid.extra_shared_bytes)
         workgroup_.reset();
      launch_ = launch;
      for (LoadedProgram* stage : stages_)
         stage->begin(launch);
      if (binning_)
         binning_->begin(launch);
      if (compute_) {
         const device::Uvec3 size = workgroup_size(compute_->program, launch.grid);
         if (!workgroup_ || workgroup_->size() != size)
            workgroup_.emplace(compute_->executable, compute_->resources, size,
                               launch.grid.extra_shared_bytes);
      }
   }

   void shade_vertices(std::span<const device::VertexInput> inputs,
                       std::span<device::Vertex> outputs) override
   {
      if (!vertex_)
         fail("the pipeline has no vertex shader");
      if (binning_)
         binning_->shade(inputs, outputs, launch_.view_index);
      else
         vertex_->shade(inputs, outputs, launch_.view_index);
   }

   void shade_quads(const device::QuadBatch& batch, device::QuadOutputs& outputs) override
   {
      if (!fragment_)
         fail("the pipeline has no fragment shader");
      fragment_->shade(batch, outputs, launch_);
   }

   void run_workgroup(const device::Uvec3& id) override
   {
      if (!workgroup_)
         fail("the pipeline has no compute shader");
      workgroup_->run(id);
   }

   sim::Counts counts() const override
   {
      sim::Counts total;
      for (const LoadedProgram* stage : stages_)
         total += stage->resources.counts;
      return total;
   }

private:
   template <typename T>
   void load_stage(std::unique_ptr<T>& stage, const Program& program, const Options& options)
   {
      if (stage)
         fail("the pipeline has two programs for one stage");
      stage = std::make_unique<T>(pipeline_, program, options);
      stages_.push_back(stage.get());
   }

   void load(const Program& program, const Options& options)
   {
      switch (program.stage) {
      case Stage::Compute: return load_stage(compute_, program, options);
      case Stage::Fragment: return load_stage(fragment_, program, options);
      case Stage::Vertex: break;
      }
      if (!program.binning)
         load_stage(vertex_, program, options);
      else if (options.check_binning && vertex_)
         binning_ = std::make_unique<BinningCheck>(pipeline_, program, *vertex_, options);
   }

   const CompiledPipeline pipeline_;
   device::ShaderInterface interface_;
   device::Launch launch_;
   std::unique_ptr<VertexStage> vertex_;
   std::unique_ptr<FragmentStage> fragment_;
   std::unique_ptr<LoadedProgram> compute_;
   std::vector<LoadedProgram*> stages_; ///< Those of the three that exist.
   std::unique_ptr<BinningCheck> binning_;
   std::optional<sim::Workgroup> workgroup_;
};

} // namespace

std::unique_ptr<Engine> make_engine(CompiledPipeline pipeline, const Options& options)
{
   return std::make_unique<SimulatorEngine>(std::move(pipeline), options);
}

} // namespace halfpipe::runtime
