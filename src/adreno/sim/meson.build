libsim = static_library(
  'sim',
  files(
    'addressing.cpp',
    'alu.cpp',
    'constant_stores.cpp',
    'conversions.cpp',
    'cross_lane.cpp',
    'descriptors.cpp',
    'executable.cpp',
    'float_kernels.cpp',
    'flow.cpp',
    'hazards.cpp',
    'images.cpp',
    'integer_kernels.cpp',
    'legality.cpp',
    'memory.cpp',
    'plan_alu.cpp',
    'registers.cpp',
    'resources.cpp',
    'structure.cpp',
    'texture.cpp',
    'timing.cpp',
    'undefined.cpp',
    'varyings.cpp',
    'wave.cpp',
    'workgroup.cpp',
  ),
  # Nothing reads errno or the float exception flags, and keeping them stops vectorisation.
  cpp_args: ['-fno-math-errno', '-fno-trapping-math'],
  dependencies: [isa_dep, device_dep],
)

sim_dep = declare_dependency(link_with: libsim, dependencies: [isa_dep, device_dep])
