#include "adreno/nir/target.h"

#include "adreno/isa/gpu.h"
#include "adreno/nir/passes.h"

namespace halfpipe::nir::rules {
/// Generated from the files in rules/.
extern const Table adreno_table;
} // namespace halfpipe::nir::rules

namespace halfpipe::adreno {
namespace {

/// As the backend drives the hardware: docs/adreno/semantics.md.
constexpr nir::FloatMode float_mode = {.flush_16 = true,
                                       .flush_32 = true,
                                       .fused = false,
                                       .clamp_half_overflow = false,
                                       .narrowing = Rounding::TowardZero,
                                       .int_to_float = Rounding::NearestEven};

constexpr nir::Limits limits = {.max_attributes = 32,
                                .max_workgroup_invocations = 2048,
                                .max_workgroups = 65535,
                                .max_subgroup_size = 128,
                                .max_access_components = 4,
                                .uniform_line_bytes = 16,
                                .halves_at_full_occupancy = 24};

/// Halves run at twice the rate only in waves of 128.
constexpr PerStage<bool> stages_with_double_rate_halves()
{
   PerStage<bool> stages;
   for (const Stage stage : all_stages)
      stages[stage] = has_wide_waves(stage);
   return stages;
}

constexpr nir::Costs costs = {
   .transcendental = {.issue = 2, .wait = 2},
   .integer_multiply = {.issue = 3}, // From three products of 16 bits.
   .division_by_constant = {.issue = 8},
   .integer_division = {.issue = 24},
   .unpack_half = {.issue = 6}, // The hardware's own conversion would flush a denormal.
   .indexed_uniform = {.issue = 4},
   .load = {.issue = 1, .wait = 7},
   .register_index = {.issue = 1, .wait = 6}, // A move to a0.x, and its delay.
   .branch = {.issue = 6, .wait = 6},
   .has_double_rate_halves = stages_with_double_rate_halves(),
};

} // namespace

nir::Target target(Gpu gpu)
{
   const isa::GpuInfo& info = isa::gpu_info(gpu);
   return {.name = info.product_name,
           .float_mode = float_mode,
           .has_16bit_storage = info.has_16bit_storage,
           .has_64bit_atomics = info.has_64bit_atomics,
           .has_subgroups = info.has_subgroup_shuffles,
           .limits = limits,
           .costs = costs,
           .rules = &nir::rules::adreno_table,
           .passes = &passes};
}

} // namespace halfpipe::adreno
