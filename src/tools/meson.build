# Built apart, so that it is not compiled again when the command gains a dependency.
libcommand_line = static_library(
  'command_line',
  'common/command_line.cpp',
  dependencies: [util_dep, dependency('CLI11', version: '>= 2.1')],
)

halfpipe = executable(
  'halfpipe',
  files(
    'asm.cpp',
    'compile.cpp',
    'disasm.cpp',
    'fuzz.cpp',
    'main.cpp',
    'opt.cpp',
    'precision.cpp',
    'record.cpp',
    'replay.cpp',
    'report.cpp',
    'run.cpp',
    'simulate.cpp',
    'common/batch.cpp',
    'common/binary.cpp',
    'common/compiler_flags.cpp',
    'common/console.cpp',
    'common/crash.cpp',
    'common/find_files.cpp',
    'common/isolate.cpp',
    'common/named_input.cpp',
    'common/pass_times.cpp',
    'common/source_flags.cpp',
    'common/tally.cpp',
    'reports/comparison.cpp',
    'reports/comparison_json.cpp',
    'reports/comparison_text.cpp',
    'reports/compile_json.cpp',
    'reports/compile_page.cpp',
    'reports/compile_text.cpp',
    'reports/html.cpp',
    'reports/listings.cpp',
    'reports/precision_html.cpp',
    'reports/precision_json.cpp',
    'reports/precision_text.cpp',
    'reports/results.cpp',
  ),
  cpp_args: [
    '-DHALFPIPE_VERSION="@0@"'.format(meson.project_version()),
    '-DHALFPIPE_DRIVER_MANIFEST="@0@"'.format(
      get_option('prefix') / driver_manifest_folder / driver_manifest_name,
    ),
  ],
  link_with: libcommand_line,
  dependencies: [
    json_dep,
    dependency('threads'),
    computerator_dep,
    cost_dep,
    inputs_dep,
    isa_dep,
    pipeline_dep,
    precision_dep,
    scripts_dep,
    verify_dep,
  ],
  install: true,
)

if meson.can_run_host_binaries()
  man_page = custom_target(
    input: 'man_page.py',
    output: 'halfpipe.1',
    command: [python, '@INPUT@', halfpipe],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif
