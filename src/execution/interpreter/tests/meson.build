test('interp', executable('interp_test', 'interp_test.cpp', dependencies: [interp_dep, glsl_dep, gtest]))
