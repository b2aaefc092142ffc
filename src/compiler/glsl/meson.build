if with['glslang']
  glslang_callers = files('assemble.cpp', 'translate.cpp', 'tree.cpp')
  glslang = [
    dependency('glslang'),
    dependency('spirv'),
    cpp.find_library('glslang-default-resource-limits'),
    dependency('SPIRV-Tools'),
  ]
else
  glslang_callers = files('without_glslang.cpp')
  glslang = []
endif

libglsl = static_library(
  'glsl',
  files(
    'bindings.cpp',
    'dialect.cpp',
    'glsl.cpp',
    'layout.cpp',
    'locations.cpp',
    'loose_uniforms.cpp',
    'module.cpp',
    'positions.cpp',
    'reflection.cpp',
    'struct_samplers.cpp',
  ),
  glslang_callers,
  # glslang is built without the type information that this check needs.
  cpp_args: 'undefined' in get_option('b_sanitize') ? '-fno-sanitize=vptr' : [],
  dependencies: [util_dep, glslang, spirv_headers],
)

glsl_dep = declare_dependency(link_with: libglsl, dependencies: util_dep)
