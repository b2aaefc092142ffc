spirv_test = executable(
  'spirv_test',
  files(
    'extensions_test.cpp',
    'faults_test.cpp',
    'harness.cpp',
    'limits_test.cpp',
    'reader_test.cpp',
    'values_test.cpp',
  ),
  # The stack that docs/limits.md promises. A sanitizer's frames are several times as large.
  cpp_args: '-DHALFPIPE_STACK_MB=@0@'.format(get_option('b_sanitize') == 'none' ? 1 : 8),
  dependencies: [glsl_dep, interp_dep, pipeline_dep, spirv_dep, gtest],
)
test('spirv', spirv_test, timeout: 60)
