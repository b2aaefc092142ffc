// The half of the pass table that is the same for every target. It takes the reader's output to
// optimised IR that still has its variables, types and derefs. compiler/nir/pass.h explains the
// entries, and src/adreno/nir/passes.cpp has the other half.

#include "pipeline/passes.h"

#include "compiler/nir/passes.h"

namespace halfpipe::pipeline {
namespace {

using namespace nir::pass;
using nir::Entry;

bool is_kernel(const nir::Shader& shader)
{
   return shader.info.is_kernel;
}

constexpr unsigned max_pointer_levels = 4;
constexpr unsigned max_loop_levels = 8;

// clang-format off
constexpr Entry splitting[] = {
   nir::stop_unless(is_kernel), lower_var_copies, split_cast_variables, nir::stop_if_unchanged,
   lower_vars_to_ssa,
};
constexpr Entry opt_cast_variables = group("opt_cast_variables", splitting, max_pointer_levels);

constexpr Entry kernel_pointers[] = {nir::stop_unless(is_kernel), lower_constant_pointers};

constexpr Entry unrolling[] = {
   unroll_innermost_loops, nir::stop_if_unchanged, opt_dead_cf, lower_vars_to_ssa,
   nir::stop_unless(nir::may_unroll_more),
   opt_if_convert, opt_algebraic, opt_dead_cf, lower_vars_to_ssa, opt_dce,
};
constexpr Entry opt_loop_unroll = group("opt_loop_unroll", unrolling, max_loop_levels);

constexpr Entry before_interface[] = {approximate_alu, inline_functions};

constexpr Entry after_interface[] = {
   // SSA form, with only the float freedoms that each value may keep.
   lower_vars_to_ssa, opt_cast_variables, group("lower_kernel_pointers", kernel_pointers),
   propagate_invariant, keep_nan_tests,

   // Branches and arithmetic.
   opt_simplify_convert_alu_types, lower_constant_convert_alu_types,
   opt_dead_cf, opt_if_convert, opt_algebraic, again(opt_dead_cf), opt_dce,

   // Loops, and the variables that are left.
   lower_vars_to_ssa, opt_variables, opt_large_constants, opt_loop_unroll,
   opt_cast_variables, again(opt_variables), again(opt_large_constants),
};
// clang-format on

} // namespace

std::vector<Entry> pass_table(const nir::Target& target, Fidelity fidelity)
{
   if (fidelity == Fidelity::Reference)
      return {approximate_alu};

   const nir::TargetPasses own = target.passes ? *target.passes : nir::TargetPasses{};
   const std::span<const Entry> parts[] = {before_interface, own.interface, after_interface,
                                           own.lowering};
   std::vector<Entry> table;
   for (const std::span<const Entry> part : parts)
      table.insert(table.end(), part.begin(), part.end());
   return table;
}

std::vector<Entry> flattened(std::span<const Entry> entries)
{
   std::vector<Entry> all;
   for (const Entry& entry : entries) {
      all.push_back(entry);
      const std::vector<Entry> members = flattened({entry.members, entry.num_members});
      for (unsigned round = 0; round < entry.rounds; ++round)
         all.insert(all.end(), members.begin(), members.end());
   }
   return all;
}

} // namespace halfpipe::pipeline
