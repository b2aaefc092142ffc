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

if with['driver']
  deflate_deps = [util_dep, dependency('zlib', version: '>= 1.2.13')]
  deflate_dep = declare_dependency(
    link_with: static_library('deflate', 'deflate.cpp', dependencies: deflate_deps),
    dependencies: deflate_deps,
  )
endif
