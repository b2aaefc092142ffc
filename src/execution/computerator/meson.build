libcomputerator = static_library(
  'computerator',
  files(
    'make_job.cpp',
    'read.cpp',
    'simulate.cpp',
    'wave_size.cpp',
    'write.cpp',
  ),
  dependencies: sim_dep,
)

computerator_dep = declare_dependency(link_with: libcomputerator, dependencies: sim_dep)
