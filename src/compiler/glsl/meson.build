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
  dependencies: [util_dep, glslang, spirv_headers],
)

glsl_dep = declare_dependency(link_with: libglsl, dependencies: util_dep)
