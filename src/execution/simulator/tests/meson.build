test(
  'sim',
  executable('sim_test', 'checks_test.cpp', 'values_test.cpp', dependencies: [sim_dep, gtest]),
)

benchmark('sim', executable('sim_benchmark', 'benchmark.cpp', dependencies: sim_dep))
