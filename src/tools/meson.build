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
    'compile.cpp',
    'compile_files.cpp',
    'compiler_flags.cpp',
    'console.cpp',
    'describe_json.cpp',
    'describe_text.cpp',
    'disasm.cpp',
    'find_files.cpp',
    'inputs.cpp',
    'load.cpp',
    'main.cpp',
    'opt.cpp',
    'pass_times.cpp',
    'replay.cpp',
    'report.cpp',
    'run.cpp',
    'spirv_summary.cpp',
  ),
  cpp_args: '-DHALFPIPE_VERSION="@0@"'.format(meson.project_version()),
  link_with: libcommand_line,
  link_args: '-Wl,--unresolved-symbols=ignore-all', # Until the reader and the backend are in.
  dependencies: [
    dependency('nlohmann_json'),
    dependency('threads'),
    dependency('SPIRV-Headers'),
    isa_dep,
    pipeline_dep,
    scripts_dep,
  ],
  install: true,
)
