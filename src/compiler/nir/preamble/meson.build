nir_sources += files(
  'movable.cpp',
  'opt_preamble.cpp',
  'prune_preamble.cpp',
  'selection.cpp',
)
