nir_sources += files(
  'divergence.cpp',
  'dominance.cpp',
  'nesting.cpp',
  'use_counts.cpp',
)
