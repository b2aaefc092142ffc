test(
  'fossilize',
  executable(
    'fossilize_test',
    files('fossilize_state_test.cpp', 'fossilize_test.cpp'),
    dependencies: [fossilize_dep, glsl_dep, gtest],
  ),
)
