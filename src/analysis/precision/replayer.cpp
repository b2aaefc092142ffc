#include "analysis/precision/replayer.h"

#include "execution/device/fault.h"
#include "execution/interpreter/engine.h"

#include <cmath>

namespace halfpipe::precision {

using namespace device;

namespace {

/// How many batches that fault are run again a quad at a time, to find the quads that do it.
constexpr unsigned max_retries = 8;
constexpr uint64_t spare_budget = 2000;

const QuadBatch& batch_of(const RecordedLaunch& launch, const Task& quad)
{
   return launch.batches[quad.index / max_batch_quads];
}

/// Slots that the vertex shader does not write keep what the rasterizer put there.
RecordedPrimitive with_varyings(RecordedPrimitive primitive, std::span<const Vertex> shaded)
{
   for (unsigned corner = 0; corner < primitive.vertices.size(); ++corner) {
      const std::vector<Word>& varyings = shaded[primitive.origins[corner]].varyings;
      for (size_t slot = 0; slot < varyings.size(); ++slot) {
         if (!varyings[slot].undefined)
            primitive.vertices[corner].varyings[slot] = varyings[slot];
      }
   }
   return primitive;
}

/// Calls `visit` with each run of at most `limit` tasks for which `key` is equal.
template <typename Key, typename Visit>
void for_each_run(std::span<const Task> tasks, size_t limit, Key key, Visit visit)
{
   while (!tasks.empty()) {
      size_t count = 1;
      while (count < std::min(tasks.size(), limit) && tasks[count].*key == tasks[0].*key)
         ++count;
      visit(tasks.first(count));
      tasks = tasks.subspan(count);
   }
}

} // namespace

Tasks all_tasks(const Recording& recording)
{
   Tasks tasks;
   for (uint32_t n = 0; n < recording.launches.size(); ++n) {
      const RecordedLaunch& launch = recording.launches[n];
      for (const auto& [kind, count] : {std::pair(Task::Kind::Vertex, launch.vertices.size()),
                                        {Task::Kind::Quad, launch.primitive_of_quad.size()},
                                        {Task::Kind::Workgroup, launch.workgroups.size()}}) {
         for (uint32_t index = 0; index < count; ++index)
            tasks.push_back({n, kind, index});
      }
   }
   return tasks;
}

Pixel pixel_of(const Recording& recording, const Invocation& invocation)
{
   const QuadBatch& batch = batch_of(recording.launches[invocation.task.launch], invocation.task);
   const unsigned fiber = invocation.task.index % max_batch_quads * 4 + invocation.fiber;
   return {static_cast<int32_t>(batch.x[fiber] / 16), static_cast<int32_t>(batch.y[fiber] / 16)};
}

Replayer::Replayer(const Specimen& specimen, Recording& recording, const Model& model)
   : specimen_(specimen), recording_(recording), narrower_(specimen, model),
     engine_(interp::make_engine(specimen.unit, {.hook = &narrower_})),
     narrows_varyings_(std::ranges::any_of(specimen.sites, [](const Site& site) {
        return site.stage == Stage::Vertex && site.narrows();
     }))
{
   narrower_.writes = &writes_;
}

Outcome Replayer::run_wide(const Tasks& tasks)
{
   is_wide_ = true;
   Outcome outcome = run(tasks, policy_of(Treatment::Wide));
   is_wide_ = false;
   return outcome;
}

Outcome Replayer::run(const Tasks& tasks, const Policy& policy)
{
   narrower_.policy = policy;
   // In 16 bits a fiber may take a branch that none took before.
   narrower_.budget = is_wide_ ? UINT64_MAX : budget + specimen_.sites.size();
   retries_left_ = max_retries;
   for_each_run(tasks, SIZE_MAX, &Task::launch, [&](auto some) { run_launch(some); });
   return std::exchange(outcome_, {});
}

Outcome Replayer::trace(const Tasks& tasks, const Policy& policy, std::optional<Invocation> witness,
                        Trace& trace)
{
   narrower_.trace = &trace;
   witness_ = witness;
   Outcome outcome = run(tasks, policy);
   narrower_.trace = nullptr;
   return outcome;
}

bool Replayer::is_witness(const Invocation& invocation) const
{
   if (!witness_ || invocation == *witness_)
      return true;
   const Task& seen = witness_->task;
   if (invocation.task.kind != Task::Kind::Vertex || seen.kind != Task::Kind::Quad ||
       invocation.task.launch != seen.launch)
      return false;
   const auto& origins = launch_->primitives[launch_->primitive_of_quad[seen.index]].origins;
   return std::ranges::count(origins, invocation.task.index);
}

/// Leaves what the call wrote in `writes_`, by invocation and address.
template <typename Call>
Replayer::End Replayer::guarded(Call call)
{
   narrower_.executions = 0;
   writes_.clear();
   try {
      call();
   } catch (const Fault& fault) {
      writes_.clear();
      return fault.cause == Fault::Cause::Endless ? End::Endless : End::Faulted;
   }
   if (is_wide_)
      budget = std::max(budget, 4 * narrower_.executions + spare_budget);
   std::ranges::stable_sort(
      writes_, {}, [](const Write& write) { return std::pair(write.invocation, write.address); });
   return End::Normal;
}

void Replayer::run_launch(std::span<const Task> tasks)
{
   launch_ = &recording_.launches[tasks[0].launch];
   launch_->restore_memory();
   engine_->begin(launch_->launch);
   const bool needs_vertices = narrows_varyings_ || tasks[0].kind == Task::Kind::Vertex;
   vertices_end_ = needs_vertices ? shade_vertices(tasks[0].launch) : End::Normal;

   for_each_run(tasks, max_batch_quads, &Task::kind, [&](std::span<const Task> some) {
      if (some[0].kind == Task::Kind::Quad)
         return run_quads(some);
      for (const Task& task : some)
         task.kind == Task::Kind::Vertex ? add_vertex(task) : run_workgroup(task);
   });
}

Replayer::End Replayer::shade_vertices(uint32_t launch)
{
   const std::span<const VertexInput> inputs = launch_->vertices;
   vertices_.assign(inputs.size(),
                    {.varyings = std::vector<Word>(engine_->interface().varying_slots)});
   vertex_writes_.clear();
   for (uint32_t first = 0; first < inputs.size(); first += max_batch_size) {
      const size_t count = std::min<size_t>(inputs.size() - first, max_batch_size);
      for (uint32_t i = 0; i < count; ++i)
         narrower_.witnesses[i] = is_witness({{launch, Task::Kind::Vertex, first + i}});
      const End end = guarded([&] {
         engine_->shade_vertices(inputs.subspan(first, count),
                                 std::span(vertices_).subspan(first, count));
      });
      if (end != End::Normal)
         return end;
      for (Write write : writes_) {
         write.invocation += first;
         vertex_writes_.push_back(write);
      }
   }
   return End::Normal;
}

void Replayer::add_entry(const Invocation& invocation, End end)
{
   outcome_.entries.push_back({invocation, end, static_cast<uint32_t>(outcome_.results.size())});
}

void Replayer::add_writes(std::span<const Write> writes, uint32_t invocation)
{
   const auto own = std::ranges::equal_range(writes, invocation, {}, &Write::invocation);
   for (auto write = own.begin(); write != own.end(); ++write) {
      const Site& site = specimen_.sites[write->site];
      const nir::Instr& instr = specimen_.instr(site);
      const bool is_replaced = write + 1 != own.end() && write[1].address == write->address &&
                               !instr.has_index(nir::Index::atomic);
      const auto kind = site.type != nir::BaseType::Float  ? Result::Kind::Integer
                        : instr.op == nir::Op::image_store ? Result::Kind::Colour
                                                           : Result::Kind::Number;
      if (!is_replaced)
         outcome_.results.push_back({write->address, write->value, write->site, kind});
   }
}

void Replayer::add_vertex(const Task& task)
{
   add_entry({task}, vertices_end_);
   if (vertices_end_ != End::Normal)
      return;
   const Vertex& vertex = vertices_[task.index];
   const uint32_t size[] = {launch_->launch.framebuffer_width, launch_->launch.framebuffer_height};
   for (unsigned axis = 0; axis < 2; ++axis) {
      // Far off the screen, a pixel more or less does not show.
      const double place = vertex.position[axis].as_float() / vertex.position[3].as_float();
      const double near = std::isnan(place) ? place : std::clamp(place, -2.0, 2.0);
      if (!vertex.position[axis].undefined && !vertex.position[3].undefined)
         outcome_.results.push_back(
            {axis, (near + 1) / 2 * size[axis], Result::no_site, Result::Kind::Pixels});
   }
   if (!vertex.point_size.undefined)
      outcome_.results.push_back(
         {2, vertex.point_size.as_float(), Result::no_site, Result::Kind::Pixels});
   add_writes(vertex_writes_, task.index);
}

void Replayer::run_quads(std::span<const Task> quads)
{
   QuadBatch batch;
   std::array<Primitive, max_batch_quads> primitives;
   std::deque<RecordedPrimitive> reshaded;
   for (unsigned q = 0; q < quads.size(); ++q) {
      append_quad(batch, batch_of(*launch_, quads[q]), quads[q].index % max_batch_quads);
      const uint32_t index = launch_->primitive_of_quad[quads[q].index];
      primitives[q] = launch_->primitives[index].view();
      if (narrows_varyings_) {
         if (q == 0 || index != launch_->primitive_of_quad[quads[q - 1].index])
            reshaded.push_back(with_varyings(launch_->primitives[index], vertices_));
         primitives[q] = reshaded.back().view();
      }
      batch.primitives[q] = &primitives[q];
      for (unsigned fiber = 0; fiber < 4; ++fiber)
         narrower_.witnesses[4 * q + fiber] = is_witness({quads[q], fiber});
   }

   End end = vertices_end_;
   if (end == End::Normal) {
      end = guarded([&] { engine_->shade_quads(batch, outputs_); });
      if (end != End::Normal && quads.size() > 1 && retries_left_ && !narrower_.trace) {
         --retries_left_;
         for (const Task& quad : quads)
            run_quads({&quad, 1});
         return;
      }
   }
   for (unsigned fiber = 0; fiber < batch.size(); ++fiber) {
      if (!batch.coverage[fiber])
         continue;
      const bool is_discarded = end == End::Normal && has_invocation(outputs_.killed, fiber);
      add_entry({quads[fiber / 4], fiber % 4}, is_discarded ? End::Discarded : end);
      if (end == End::Normal && !is_discarded)
         add_fragment(fiber);
   }
}

void Replayer::add_fragment(unsigned fiber)
{
   const Launch& launch = launch_->launch;
   for_each_bit(engine_->interface().color_outputs, [&](unsigned n) {
      for (unsigned channel = 0; channel < 4; ++channel) {
         const Word word = outputs_.colors[n][channel][fiber];
         Result result = {4 * n + channel, word.as_float()};
         if (launch.color_types[n] != NumericType::Float) {
            result.kind = Result::Kind::Integer;
            result.value = launch.color_types[n] == NumericType::Sint ? sign_extend(word.bits, 32)
                                                                      : int64_t{word.bits};
         } else if (launch.unorm_colors >> n & 1) {
            result.value = result.value > 0 ? std::min(result.value, 1.0) : 0;
         }
         if (!word.undefined)
            outcome_.results.push_back(result);
      }
   });
   if (const Word depth = outputs_.depth[fiber]; !depth.undefined) {
      outcome_.results.push_back({uint64_t{4} * max_color_attachments, depth.as_float(),
                                  Result::no_site, Result::Kind::Depth});
   }
   add_writes(writes_, fiber);
}

void Replayer::run_workgroup(const Task& task)
{
   const auto [x, y, z] = engine_->interface().workgroup_size;
   for (uint32_t fiber = 0; fiber < x * y * z; ++fiber)
      narrower_.witnesses[fiber] = is_witness({task, fiber});
   const End end = guarded([&] { engine_->run_workgroup(launch_->workgroups[task.index]); });
   for (uint32_t fiber = 0; fiber < x * y * z; ++fiber) {
      add_entry({task, fiber}, end);
      add_writes(writes_, fiber);
   }
}

} // namespace halfpipe::precision
