#include "execution/interpreter/engine.h"

#include "execution/interpreter/stage_io.h"

namespace halfpipe::interp {
namespace {

constexpr uint32_t max_invocations = 1024;
constexpr uint32_t vertex_wave_size = 64;

uint32_t or_else(uint32_t size, uint32_t otherwise)
{
   return size ? size : otherwise;
}

uint32_t subgroup_size_of(const nir::ShaderInfo& info, const PipelineKey& key)
{
   switch (info.stage) {
   case Stage::Vertex: return vertex_wave_size;
   case Stage::Fragment:
   case Stage::Compute: break;
   }
   return or_else(info.subgroup_size, or_else(key.subgroup_size, device::max_batch_size));
}

/// Runs the waves of one shader.
class StageRunner {
public:
   StageRunner(const pipeline::Unit& unit, const nir::Shader& shader,
               const device::ShaderInterface& interface, const Options& options)
      : context_(unit, shader, interface, options)
   {
   }

   void begin(const device::Launch& launch)
   {
      const nir::ShaderInfo& info = context_.shader.info;
      context_.launch = launch;
      context_.workgroup_size =
         info.workgroup_size[0] ? info.workgroup_size : launch.grid.workgroup_size;
      make_waves(has_workgroups(info.stage) ? count_invocations() : context_.wave_size);
      context_.regions.bind(*launch.bindings);
      context_.races.start_launch();
      context_.preamble_slots.clear();
      needs_preamble_ = bool(context_.shader.preamble);
   }

   /// Runs a batch of vertices or quads, and returns the invocations that were killed.
   InvocationMask run_batch(Work work, unsigned invocations)
   {
      assert(invocations <= device::max_batch_size);
      run_preamble();
      InvocationMask killed = 0;
      Wave& wave = *waves_.front();
      for (; work.first < invocations; work.first += context_.wave_size) {
         work.count = std::min(context_.wave_size, invocations - work.first);
         context_.races.start_workgroup();
         wave.start(context_.shader.entry_point, work);
         load_input_variables(wave);
         wave.run();
         store_output_variables(wave);
         killed |= wave.killed << work.first;
      }
      return killed;
   }

   /// Each wave in turn runs until its next barrier.
   void run_workgroup(const device::Uvec3& id)
   {
      run_preamble();
      context_.regions.reset_shared();
      context_.races.start_workgroup();
      const uint32_t size = context_.wave_size;
      unsigned waiting = 0;
      for (uint32_t first = 0; first < invocations_; first += size) {
         Wave& wave = *waves_[first / size % waves_.size()];
         wave.start(
            context_.shader.entry_point,
            {.first = first, .count = std::min(size, invocations_ - first), .workgroup = id});
         waiting += wave.run() == Wave::State::AtBarrier;
      }
      while (waiting) {
         if (waiting != waves_.size()) {
            fault(Cause::DivergentBarrier, "{} shader: a barrier waits for a wave that has ended",
                  stage_name(context_.shader.info.stage));
         }
         context_.races.pass_barrier();
         waiting = 0;
         for (const std::unique_ptr<Wave>& wave : waves_)
            waiting += wave->run() == Wave::State::AtBarrier;
      }
   }

private:
   uint32_t count_invocations() const
   {
      const auto [x, y, z] = context_.workgroup_size;
      const uint32_t count = std::max({x, y, z}) <= max_invocations ? x * y * z : 0;
      if (count == 0 || count > max_invocations)
         fail("a workgroup of {} x {} x {} does not have 1 to {} invocations", x, y, z,
              max_invocations);
      return count;
   }

   /// Without a barrier, each wave ends before the next one starts, so they can all reuse one Wave.
   void make_waves(uint32_t invocations)
   {
      const uint32_t width = std::min(invocations, context_.wave_size);
      const uint32_t count = context_.program.has_barrier ? div_round_up(invocations, width) : 1;
      context_.regions.reserve(count * width, context_.launch.grid.extra_shared_bytes);
      if (invocations == invocations_)
         return;
      waves_.clear();
      for (uint32_t i = 0; i < count; ++i)
         waves_.push_back(std::make_unique<Wave>(context_, width, i * width));
      invocations_ = invocations;
   }

   void run_preamble()
   {
      if (std::exchange(needs_preamble_, false)) {
         waves_.front()->start(context_.shader.preamble, {});
         waves_.front()->run();
      }
   }

   Context context_;
   std::vector<std::unique_ptr<Wave>> waves_;
   uint32_t invocations_ = 0;
   bool needs_preamble_ = false;
};

class Interpreter final : public device::Engine {
public:
   Interpreter(pipeline::Unit unit, const Options& options)
      : unit_(std::move(unit)), options_(options), interface_(describe(unit_))
   {
      for (const nir::Shader& shader : unit_.shaders)
         stages_[shader.info.stage].emplace(unit_, shader, interface_, options_);
   }

   const device::ShaderInterface& interface() const override { return interface_; }

   void begin(const device::Launch& launch) override
   {
      for (const nir::Shader& shader : unit_.shaders) {
         stages_[shader.info.stage]->begin(launch);
      }
   }

   void shade_vertices(std::span<const device::VertexInput> inputs,
                       std::span<device::Vertex> outputs) override
   {
      assert(inputs.size() == outputs.size());
      runner(Stage::Vertex)
         .run_batch({.vertex_inputs = inputs.data(), .vertices = outputs.data()}, inputs.size());
   }

   void shade_quads(const device::QuadBatch& batch, device::QuadOutputs& outputs) override
   {
      outputs.killed = runner(Stage::Fragment)
                          .run_batch({.quads = &batch, .quad_outputs = &outputs}, batch.size());
   }

   void run_workgroup(const device::Uvec3& id) override
   {
      runner(Stage::Compute).run_workgroup(id);
   }

private:
   StageRunner& runner(Stage stage)
   {
      std::optional<StageRunner>& found = stages_[stage];
      if (!found)
         fail("the pipeline has no {} shader", stage_name(stage));
      return *found;
   }

   const pipeline::Unit unit_;
   const Options options_;
   const device::ShaderInterface interface_;
   PerStage<std::optional<StageRunner>> stages_;
};

} // namespace

Context::Context(const pipeline::Unit& unit, const nir::Shader& shader,
                 const device::ShaderInterface& interface, const Options& options)
   : shader(shader), key(unit.key), interface(interface), options(options),
     float_mode(options.float_mode.value_or(shader.options.target.float_mode)),
     subgroup_size(subgroup_size_of(shader.info, key)),
     wave_size(or_else(options.wave_sizes[shader.info.stage], subgroup_size)),
     regions(shader, unit.descriptors), program(shader, regions, key, options.hook),
     inputs(interface_fields(shader, nir::Mode::Input)),
     outputs(interface_fields(shader, nir::Mode::Output))
{
   assert(wave_size % 4 == 0 && wave_size <= device::max_batch_size);
}

Options matching(const CompiledPipeline& code, Options options)
{
   for (const halfpipe::Program& program : code.programs) {
      if (!program.binning)
         options.wave_sizes[program.stage] = program.wave_size;
   }
   return options;
}

std::unique_ptr<device::Engine> make_engine(pipeline::Unit unit, const Options& options)
{
   return std::make_unique<Interpreter>(std::move(unit), options);
}

} // namespace halfpipe::interp
