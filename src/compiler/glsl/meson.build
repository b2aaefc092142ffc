glsl_libraries = [
  dependency('glslang'),
  dependency('spirv'),
  cpp.find_library('glslang-default-resource-limits'),
  dependency('SPIRV-Tools'),
  dependency('SPIRV-Headers'),
]

libglsl = static_library(
  'glsl',
  files(
    'assemble.cpp',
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
    'translate.cpp',
    'tree.cpp',
  ),
  dependencies: [util_dep, glsl_libraries],
)

glsl_dep = declare_dependency(link_with: libglsl, dependencies: util_dep)
