nir_sources += files(
  'cloner.cpp',
  'cost.cpp',
  'inline_functions.cpp',
  'loop_results.cpp',
  'lower_vars_to_ssa.cpp',
  'opt_dce.cpp',
  'opt_dead_cf.cpp',
  'opt_if_convert.cpp',
  'opt_loop_unroll.cpp',
  'slot_values.cpp',
  'trip_count.cpp',
  'variable_slots.cpp',
)
