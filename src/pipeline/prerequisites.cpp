// What each pass cannot take. These look at the IR and not at which passes have run, so they hold
// for IR from text too.

#include "pipeline/prerequisites.h"

#include "compiler/nir/control_flow.h"
#include "compiler/nir/derefs.h"
#include "util/error.h"

#include <algorithm>

namespace halfpipe::pipeline {
namespace {

using nir::Instr;
using nir::Mode;
using nir::Op;
using nir::Shader;

bool has_op(const Shader& shader, Op op)
{
   return any_instr(shader, [&](const Instr& instr) { return instr.op == op; });
}

bool has_functions(const Shader& shader)
{
   for (const nir::FunctionId id : shader.functions.keys()) {
      if (shader.functions[id].first && id != shader.entry_point && id != shader.preamble)
         return true;
   }
   return has_op(shader, Op::call);
}

bool has_io_variables(const Shader& shader)
{
   return has_variables(shader, Mode::Input | Mode::Output);
}

bool has_copies(const Shader& shader)
{
   return has_op(shader, Op::copy_deref);
}

bool has_initializers(const Shader& shader)
{
   return std::ranges::any_of(shader.variables, nir::awaits_initial_stores);
}

bool has_derefs(const Shader& shader)
{
   return any_instr(shader, [](const Instr& instr) { return instr.is(nir::Trait::Deref); });
}

bool has_preamble(const Shader& shader)
{
   return bool(shader.preamble);
}

struct Obstacle {
   bool (*is_in)(const Shader&);
   const char* description;
   std::array<std::string_view, 24> passes; ///< Those that it stops.
};

constexpr Obstacle obstacles[] = {
   {has_functions,
    "a shader with functions: run inline_functions first",
    {"lower_system_values", "lower_io", "opt_cast_variables", "lower_constant_pointers",
     "propagate_invariant", "opt_large_constants", "opt_loop_unroll", "lower_indirect_derefs",
     "lower_variable_initializers", "opt_access", "lower_explicit_io", "opt_load_store",
     "opt_uniform_varyings", "link_stages", "opt_vectorize_io", "flatten_control_flow",
     "prepare_backend"}},
   {has_io_variables,
    "input and output variables: run lower_io first",
    {"propagate_invariant", "lower_explicit_io", "opt_uniform_varyings", "link_stages"}},
   {has_copies, "copy_deref: run lower_var_copies first", {"opt_access", "lower_explicit_io"}},
   {has_initializers, "initializers: run lower_variable_initializers first", {"lower_explicit_io"}},
   {has_derefs, "derefs: run lower_explicit_io first", {"lower_int64", "prepare_backend"}},
   {has_preamble,
    "a shader with a preamble: run it before prepare_backend",
    {"inline_functions", "lower_system_values", "lower_io", "opt_loop_unroll",
     "opt_uniform_varyings", "flatten_control_flow"}},
   {has_preamble, "a shader that has its preamble: run it only once", {"prepare_backend"}},
};

} // namespace

void check_prerequisites(std::string_view pass, const Shader& shader)
{
   for (const Obstacle& obstacle : obstacles) {
      if (std::ranges::count(obstacle.passes, pass) && obstacle.is_in(shader))
         fail("{} cannot take {}", pass, obstacle.description);
   }
}

} // namespace halfpipe::pipeline
