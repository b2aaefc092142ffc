// The pass table: the whole way from the reader's output to the backend's input.

#include "pipeline/passes.h"

#include "adreno/nir/lower.h"
#include "adreno/nir/occupancy.h"
#include "adreno/nir/preamble.h"
#include "compiler/nir/conversions/conversions.h"
#include "compiler/nir/freedoms/freedoms.h"
#include "compiler/nir/lower/lower.h"
#include "compiler/nir/opt/opt.h"
#include "compiler/nir/precision/precision.h"
#include "compiler/nir/rules/rules.h"

namespace halfpipe::pipeline {
namespace {

using nir::Shader;

#define PASS(name) Pass(#name, nir::name)
#define AGAIN(name) PASS(name).if_changed()
#define PASS_WITH(name, ...)                                                                       \
   Pass(#name, [](Shader& shader, const Unit& unit) { return nir::name(shader, __VA_ARGS__); })
#define PASS_ON_STAGES(name) Pass(#name, [](Unit& unit) { return nir::name(unit.shaders); })

nir::Linking linking(const Unit& unit)
{
   return unit.fidelity == Fidelity::Fast ? nir::Linking::Fast : nir::Linking::Exact;
}

nir::Flags freedoms(const Unit& unit)
{
   return unit.fidelity == Fidelity::Fast ? nir::safe_freedoms : nir::Flags{};
}

uint32_t registers(const Shader& shader, const Options& options)
{
   return 4 * adreno::Occupancy(shader, isa::gpu_info(options.gpu), options.stress).max_footprint();
}

uint32_t branch_stack(const Shader& shader, const Options& options)
{
   if (options.stress.tiny_register_file)
      return 0;
   return adreno::Occupancy(shader, isa::gpu_info(options.gpu), options.stress).max_branch_stack();
}

bool prepare_backend(Shader& shader, const Unit& unit)
{
   adreno::prepare(shader, unit.options);
   return true;
}

// clang-format off
constexpr Pass table[] = {
   // One function in SSA form.
   PASS(inline_functions),
   PASS_WITH(lower_system_values, unit.shaders.front(), unit.key, freedoms(unit)),
   PASS_WITH(lower_io, unit.key), PASS(lower_vars_to_ssa), PASS(opt_cast_variables),
   PASS(lower_constant_pointers), PASS(propagate_invariant), PASS(keep_nan_tests),
   PASS(opt_simplify_convert_alu_types), PASS(lower_constant_convert_alu_types),
   PASS(opt_dead_cf), PASS(opt_if_convert), PASS(opt_algebraic), AGAIN(opt_dead_cf), PASS(opt_dce),

   // Loops, and the variables that are left.
   PASS(lower_vars_to_ssa), PASS(opt_variables), PASS(opt_large_constants), PASS(opt_loop_unroll),
   PASS(opt_cast_variables), AGAIN(opt_variables), AGAIN(opt_large_constants),
   PASS(lower_var_copies),
   PASS(lower_indirect_derefs), AGAIN(opt_dce), AGAIN(lower_vars_to_ssa), AGAIN(opt_dce),
   Pass("lower_mediump_vars", [](Shader& shader) { return nir::lower_mediump_vars(shader); }),
   PASS(lower_variable_initializers),

   // Addresses in place of derefs, and slots that both stages agree on.
   PASS(opt_access), PASS(lower_cl_images_to_tex), PASS(lower_tex), PASS(lower_subgroups),
   PASS_WITH(lower_explicit_io, unit.descriptors, unit.key, registers(shader, unit.options)),
   PASS_WITH(opt_load_store, unit.key),
   PASS(opt_if_convert), PASS(opt_conditions), PASS(opt_dce),
   PASS_WITH(opt_uniform_varyings, unit.shaders.front(), linking(unit)), AGAIN(opt_dce),
   PASS_ON_STAGES(link_stages),

   // Only the target's operations.
   PASS(lower_convert_alu_types), PASS(lower_int64), PASS(lower_int8), PASS(lower_alu),
   PASS(opt_algebraic), AGAIN(opt_dead_cf), AGAIN(opt_dce),
   PASS(opt_select_uniforms), AGAIN(opt_dce),

   // Widths, and where each instruction runs.
   PASS(note_precision_class), PASS(opt_phi_precision), AGAIN(opt_dce), PASS(opt_narrow),
   AGAIN(opt_dce), AGAIN(note_precision_class), PASS(opt_hoist), PASS(opt_vectorize_io),
   PASS_WITH(flatten_control_flow, branch_stack(shader, unit.options)),
   Pass("prepare_backend", prepare_backend),
   PASS(opt_algebraic_late), AGAIN(opt_dce), PASS(opt_sink),
};
// clang-format on

// Only the approximations that the target requires.
constexpr Pass reference_table[] = {PASS(approximate_alu)};

} // namespace

std::span<const Pass> pass_table(Fidelity fidelity)
{
   if (fidelity == Fidelity::Reference)
      return reference_table;
   return table;
}

} // namespace halfpipe::pipeline
