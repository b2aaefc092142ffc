test('glsl', executable('glsl_test', 'glsl_test.cpp', dependencies: [glsl_dep, gtest]))
