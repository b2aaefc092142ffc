project(
  'halfpipe',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: [
    'cpp_std=c++20',
    'optimization=2',
    'debug=false',
    'b_ndebug=true',
    'warning_level=2',
  ],
)

cpp = meson.get_compiler('cpp')
add_project_arguments(
  # Designated initializers leave fields out on purpose.
  '-Wno-missing-field-initializers',
  # The same input gives the same bits on every host, so the host compiler may not fuse.
  '-ffp-contract=off',
  language: 'cpp',
)

python = import('python').find_installation(modules: ['mako'])
fmt = dependency('fmt')
gtest = dependency('gtest', main: true, required: get_option('tests'), disabler: true)
if not get_option('tests')
  gtest = disabler()
endif

public_headers = include_directories('include')

subdir('src')
