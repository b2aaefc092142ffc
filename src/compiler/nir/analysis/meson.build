nir_sources += files(
  'cost.cpp',
  'divergence.cpp',
  'dominance.cpp',
  'frequency.cpp',
  'nesting.cpp',
  'trip_count.cpp',
  'use_counts.cpp',
)
