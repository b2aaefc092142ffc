libdevice = static_library(
  'device',
  files(
    'bindings.cpp',
    'dispatch.cpp',
    'memory.cpp',
  ),
  dependencies: util_dep,
)

device_dep = declare_dependency(link_with: libdevice, dependencies: util_dep)
