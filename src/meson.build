source_root = include_directories('.')

# The layers, lowest first. Each includes only those before it.
layers = [
  'util',
  'compiler/nir',
  'compiler/spirv',
  'compiler/glsl',
  'compiler/clc',
  'adreno/isa',
  'adreno/compiler',
  'pipeline',
  'device',
  'adreno/sim',
  'adreno/runtime',
  'interp',
  'verify',
  'scripts',
  'precision',
  'vulkan',
  'tools',
]

fs = import('fs')
foreach layer : layers
  if fs.exists(layer / 'meson.build')
    subdir(layer)
  endif
endforeach

# Tests may use any layer, so they come after all of them.
foreach layer : layers + ['compiler/nir/conversions', 'compiler/nir/rules']
  if fs.exists(layer / 'tests/meson.build')
    subdir(layer / 'tests')
  endif
endforeach
