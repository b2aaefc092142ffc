library_test_dep = declare_dependency(link_with: libc_api, dependencies: [pipeline_dep, glsl_dep])

test(
  'library',
  executable(
    'library_test',
    files('arguments_test.cpp', 'encoding_test.cpp', 'environment_test.cpp'),
    dependencies: [library_test_dep, gtest],
  ),
)

c_test_fields = custom_target(
  input: 'c_fields.inc.mako',
  output: 'c_fields.inc',
  command: [api_generator, '@INPUT@', api_folder, '@OUTPUT@'],
  depend_files: api_tables,
)

test(
  'library-from-c',
  executable(
    'c_test',
    c_test_fields,
    files('c_test.c', 'peer.cpp'),
    c_args: '-Wpedantic',
    dependencies: [library_test_dep, dependency('threads')],
  ),
)

test(
  'library-out-of-memory',
  executable('out_of_memory_test', 'out_of_memory_test.cpp', dependencies: [library_test_dep, gtest]),
  timeout: 120,
)

if get_option('default_library') != 'static'
  c_header = meson.project_source_root() / 'include/halfpipe/halfpipe.h'
  test('library-symbols', python, args: [files('symbols_test.py'), libhalfpipe, c_header])
endif

# bin/check-install runs these, against the installed library.
examples = meson.project_source_root() / 'docs/examples/embed'
executable('example_c', examples / 'compile.c', dependencies: halfpipe_dep)
executable('example_cpp', examples / 'compile.cpp', dependencies: halfpipe_dep)
