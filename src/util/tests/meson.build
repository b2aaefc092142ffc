test('util', executable('util_test', 'util_test.cpp', dependencies: [util_dep, gtest]))
