// What a pass table is made of. src/pipeline/passes.cpp has the half of the table that all targets
// share, and each target has the rest. The pass manager in src/pipeline runs them.

#pragma once

#include "compiler/nir/shader.h"
#include "halfpipe/compiler.h"

#include <string_view>

namespace halfpipe::nir {

/// What a pass may know besides the shader that it changes.
struct PassContext {
   std::span<Shader> stages; ///< The whole pipeline, in the order in which its stages run.
   const PipelineKey& key;
   std::span<const DescriptorSlot> descriptors;
   const halfpipe::Options& options;
   bool is_exact; ///< No pass may change a result, whatever the source permits.
};

/// When a pass may run, and what it does to ShaderInfo::lowered.
struct Contract {
   Lowerings needs;  ///< It runs only once all of these are done.
   Lowerings before; ///< It runs only while none of these is done.
   Lowerings leaves;
   Lowerings undoes; ///< If it changes the shader, that may need these again.
};

/// One transformation. It returns whether it changed anything, and never runs another pass.
struct Pass {
   std::string_view name;
   Contract contract;
   bool (*on_shader)(Shader&, const PassContext&) = nullptr;
   /// In place of `on_shader`, for a pass that changes several stages together.
   bool (*on_stages)(const PassContext&) = nullptr;
};

/// A line of a table. Each pass runs on all stages before the next entry starts.
struct Entry {
   enum class Kind : uint8_t { Run, RunAgain, Group, StopIfUnchanged, StopUnless };

   constexpr Entry(const Pass& pass) : kind(Kind::Run), name(pass.name), pass(&pass) {}
   constexpr explicit Entry(Kind kind) : kind(kind) {}

   Kind kind;
   std::string_view name;
   const Pass* pass = nullptr;
   const Entry* members = nullptr;
   size_t num_members = 0;
   unsigned rounds = 0;
   bool (*condition)(const Shader&) = nullptr;
};

/// Runs the pass, but not on a stage that nothing has changed since the pass last ran.
constexpr Entry again(const Pass& pass)
{
   Entry entry(pass);
   entry.kind = Entry::Kind::RunAgain;
   return entry;
}

/// Runs `members` up to `rounds` times. A stage leaves the group at the first stop that applies to
/// it, while the other stages go on.
constexpr Entry group(std::string_view name, std::span<const Entry> members, unsigned rounds = 1)
{
   Entry entry(Entry::Kind::Group);
   entry.name = name;
   entry.members = members.data();
   entry.num_members = members.size();
   entry.rounds = rounds;
   return entry;
}

/// Ends the group for the stages that the pass before this entry did not change.
inline constexpr Entry stop_if_unchanged(Entry::Kind::StopIfUnchanged);

/// Ends the group for the stages of which `condition` is false.
constexpr Entry stop_unless(bool (*condition)(const Shader&))
{
   Entry entry(Entry::Kind::StopUnless);
   entry.condition = condition;
   return entry;
}

/// A target's part of the table.
struct TargetPasses {
   /// Lowers inputs, outputs and system values, straight after inlining, so that the shared
   /// optimisations see through them.
   std::span<const Entry> interface;
   /// Takes optimised IR to what the target's backend needs.
   std::span<const Entry> lowering;
   /// Turns a copy of the rasterizer's producer into the shader that computes only positions.
   std::span<const Entry> binning;
};

/// Declares the Pass `name`, for a function of that name that takes nothing but the shader.
#define HALFPIPE_PASS(name, ...)                                                                   \
   constexpr nir::Pass name = {                                                                    \
      #name, {__VA_ARGS__}, [](nir::Shader& shader, const nir::PassContext&) {                     \
         return nir::name(shader);                                                                 \
      }}

} // namespace halfpipe::nir
