test(
  'verify',
  executable('verify_test', 'verify_test.cpp', dependencies: [verify_dep, glsl_dep, gtest]),
  timeout: 120,
)
