# Built apart, so that it is not compiled again when the command gains a dependency.
libcommand_line = static_library(
  'command_line',
  'command_line.cpp',
  dependencies: [util_dep, dependency('CLI11')],
)

halfpipe = executable(
  'halfpipe',
  files(
    'asm.cpp',
    'batch.cpp',
    'binary.cpp',
    'comparison.cpp',
    'comparison_json.cpp',
    'compiler_flags.cpp',
    'console.cpp',
    'disasm.cpp',
    'find_files.cpp',
    'main.cpp',
    'report.cpp',
  ),
  cpp_args: '-DHALFPIPE_VERSION="@0@"'.format(meson.project_version()),
  link_with: libcommand_line,
  dependencies: [
    dependency('nlohmann_json'),
    dependency('threads'),
    isa_dep,
  ],
  install: true,
)
