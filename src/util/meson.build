libutil = static_library(
  'util',
  files(
    'arena.cpp',
    'file.cpp',
    'half.cpp',
  ),
  include_directories: [public_headers, source_root],
  dependencies: fmt,
)

util_dep = declare_dependency(
  link_with: libutil,
  include_directories: [public_headers, source_root],
  dependencies: fmt,
)
