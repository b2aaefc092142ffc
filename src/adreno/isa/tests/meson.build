test('isa', executable('isa_test', 'isa_test.cpp', dependencies: [isa_dep, gtest]))
