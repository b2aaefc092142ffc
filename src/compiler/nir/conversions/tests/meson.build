conversions_test = executable(
  'conversions_test',
  'conversions_test.cpp',
  dependencies: arithmetic_test_dep,
)
test('conversions', conversions_test, timeout: 60)
