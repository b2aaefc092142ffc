test(
  'backend',
  executable(
    'backend_test',
    files('checks_test.cpp', 'code_test.cpp'),
    dependencies: [verify_dep, glsl_dep, backend_dep, gtest],
  ),
  timeout: 120,
)
