spirv_test = executable(
  'spirv_test',
  files('harness.cpp', 'reader_test.cpp', 'values_test.cpp'),
  dependencies: [glsl_dep, interp_dep, pipeline_dep, spirv_dep, gtest],
)
test('spirv', spirv_test, timeout: 60)
