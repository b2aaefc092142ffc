nir_tests = files(
  'text_test.cpp',
)

test('nir', executable('nir_test', nir_tests, dependencies: [nir_dep, gtest]))
