nir_sources += files(
  'keep_nan_tests.cpp',
  'propagate_invariant.cpp',
)
