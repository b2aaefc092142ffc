nir_sources += files(
  'divergence.cpp',
  'dominance.cpp',
  'frequency.cpp',
  'nesting.cpp',
  'use_counts.cpp',
)
