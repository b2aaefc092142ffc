project(
  'halfpipe',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: [
    'c_std=c99',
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
  # All code is position-independent, where GCC would otherwise inline no function with a public name.
  '-fno-semantic-interposition',
  language: 'cpp',
)

# With our assertions go the standard library's, such as the bounds of a vector.
if get_option('b_ndebug') == 'false'
  add_project_arguments('-D_GLIBCXX_ASSERTIONS', language: 'cpp')
endif

with = {}
foreach part : ['tools', 'driver', 'tests', 'glslang', 'opencl']
  with += {part: get_option(part).disable_auto_if(meson.is_subproject()).allowed()}
endforeach
summary(with, section: 'Parts', bool_yn: true)

numbers = meson.project_version().split('.')
release = {'major': numbers[0], 'minor': numbers[1], 'patch': numbers[2]}
version_header = import('fs').read('include/halfpipe/version.h')
foreach name, number : release
  assert(
    version_header.contains('#define HALFPIPE_VERSION_@0@ @1@\n'.format(name.to_upper(), number)),
    'include/halfpipe/version.h does not give the version ' + meson.project_version(),
  )
endforeach

python = import('python').find_installation(modules: ['mako'])

# Every least version, here and where a part finds its libraries, is the oldest that has been tried.
least = {'clang': '16', 'gcc': '12', 'python': '3.11'}
foreach name, version : {cpp.get_id(): cpp.version(), 'python': python.language_version()}
  needed = least.get(name, '0')
  assert(version.version_compare(f'>= @needed@'), f'halfpipe needs @name@ @needed@, not @version@')
endforeach
fmt = dependency('fmt', version: '>= 9')

public_headers = include_directories('include')

subdir('src')
if with['tests']
  subdir('tools')
endif
