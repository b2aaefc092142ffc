c_fields = custom_target(
  input: 'tables/c_fields.h.mako',
  output: 'c_fields.h',
  command: [api_generator, '@INPUT@', api_folder, '@OUTPUT@'],
  depend_files: api_tables,
)

libc_api = static_library(
  'c_api',
  api_fields,
  c_fields,
  files('c_api.cpp', 'c_input.cpp', 'c_result.cpp'),
  cpp_args: '-DHALFPIPE_RELEASE="@0@"'.format(meson.project_version()),
  dependencies: util_dep,
)

exports = configure_file(input: 'exports.map.in', output: 'exports.map', configuration: release)

libhalfpipe = library(
  'halfpipe',
  link_whole: libc_api,
  link_with: libpipeline,
  dependencies: fmt,
  link_args: '-Wl,--version-script=' + meson.current_build_dir() / 'exports.map',
  link_depends: exports,
  version: meson.project_version(),
  soversion: 0,
  install: true,
)

halfpipe_dep = declare_dependency(link_with: libhalfpipe, include_directories: public_headers)
meson.override_dependency('halfpipe', halfpipe_dep)

install_subdir(meson.project_source_root() / 'include/halfpipe', install_dir: get_option('includedir'))

# A C compiler does not link the C++ runtime by itself.
cpp_runtime = cpp.get_define('_LIBCPP_VERSION', prefix: '#include <version>') == '' ? '-lstdc++' : '-lc++'
libraries = ['-L${libdir}', '-lhalfpipe']
static_only = get_option('default_library') == 'static'

# Spelt out, since from the target Meson would also require the SPIR-V headers.
import('pkgconfig').generate(
  name: 'halfpipe',
  description: 'A shader compiler for mobile GPUs',
  libraries: libraries + (static_only ? [fmt, cpp_runtime, '-lm'] : []),
  libraries_private: [fmt, cpp_runtime, '-lm'],
)
