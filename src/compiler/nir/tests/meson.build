nir_tests = files(
  '../analysis/tests/analysis_test.cpp',
  '../opt/tests/opt_test.cpp',
  'text_test.cpp',
)

test('nir', executable('nir_test', nir_tests, dependencies: [nir_dep, gtest]))

precision_tests = files(
  '../preamble/tests/preamble_test.cpp',
  '../precision/tests/min_cut_test.cpp',
)
test('cost-models', executable('precision_test', precision_tests, dependencies: [verify_dep, gtest]))
test(
  'mediump',
  python,
  args: ['-B', files('../precision/tests/mediump_test.py'), halfpipe],
  timeout: 120,
)

test(
  'passes',
  executable(
    'pass_test',
    files('pass_cases.cpp', 'pass_test.cpp'),
    cpp_args: '-DHALFPIPE_SOURCES="@0@"'.format(meson.project_source_root() / 'src'),
    dependencies: [verify_dep, gtest],
  ),
)

mpfr = dependency('mpfr', version: '>= 4.2')
arithmetic_test_dep = declare_dependency(
  link_with: static_library(
    'arithmetic_test',
    files('circuit.cpp', 'exact.cpp', 'samples.cpp'),
    dependencies: [adreno_nir_dep, mpfr],
  ),
  dependencies: [adreno_nir_dep, mpfr, gtest],
)
