// The pass table: the whole way from the reader's output to the backend's input.

#include "pipeline/passes.h"

#include "adreno/compiler/backend.h"

namespace halfpipe::pipeline {
namespace {

using nir::Shader;

#define PASS(name) Pass(#name, nir::name)

bool prepare_backend(Shader& shader, const Unit& unit)
{
   adreno::prepare(shader, unit.options);
   return true;
}

// Add a pass where its name stands in a comment.
constexpr Pass table[] = {
   // inline
   // lower_io
   // lower_vars_to_ssa
   // propagate_invariant
   // dce, opt_algebraic, dead_cf, if_convert, loop_unroll, lower_vars_to_ssa again
   // lower_mediump_vars
   // lower_explicit_io and the other lowering
   // opt_algebraic, load_store, dead_cf, if_convert, dce
   // link_stages
   // convert_alu_types passes, lower_int64, lower_alu
   // narrowing, opt_algebraic, dce
   // hoist, vectorize_io
   Pass("prepare_backend", prepare_backend),
   // opt_algebraic_late, dce, sink
};

// Only the approximations that the target requires.
constexpr std::array<Pass, 0> reference_table = {
   // lower_alu
};

constexpr std::array<Pass, 0> unscheduled = {};

} // namespace

std::span<const Pass> pass_table(Fidelity fidelity)
{
   if (fidelity == Fidelity::Reference)
      return reference_table;
   return table;
}

std::span<const Pass> unscheduled_passes()
{
   return unscheduled;
}

} // namespace halfpipe::pipeline
