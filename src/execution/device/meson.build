device_deps = [util_dep, dependency('libpng', version: '>= 1.6'), dependency('threads')]
libdevice = static_library(
  'device',
  files(
    'bindings.cpp',
    'clip.cpp',
    'cores.cpp',
    'dispatch.cpp',
    'draw.cpp',
    'format.cpp',
    'fragment_stage.cpp',
    'image.cpp',
    'memory.cpp',
    'output_merger.cpp',
    'picture.cpp',
    'rasterizer.cpp',
    'sampler.cpp',
    'scan.cpp',
    'shape.cpp',
    'texel.cpp',
    'thread_pool.cpp',
    'tiler.cpp',
    'vertex_stage.cpp',
  ),
  dependencies: device_deps,
)

device_dep = declare_dependency(link_with: libdevice, dependencies: device_deps)
