nir_sources += files(
  'choose_widths.cpp',
  'high_pressure.cpp',
  'lower_mediump_vars.cpp',
  'min_cut.cpp',
  'opt_narrow.cpp',
  'opt_phi_precision.cpp',
  'opt_relaxed_marks.cpp',
  'precision_class.cpp',
  'roles.cpp',
  'value_facts.cpp',
)
