libdevice = static_library(
  'device',
  files(
    'bindings.cpp',
    'clip.cpp',
    'dispatch.cpp',
    'draw.cpp',
    'format.cpp',
    'fragment_stage.cpp',
    'image.cpp',
    'memory.cpp',
    'output_merger.cpp',
    'rasterizer.cpp',
    'sampler.cpp',
    'scan.cpp',
    'shape.cpp',
    'texel.cpp',
    'vertex_stage.cpp',
  ),
  dependencies: util_dep,
)

device_dep = declare_dependency(link_with: libdevice, dependencies: util_dep)
