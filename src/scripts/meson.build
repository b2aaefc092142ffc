scripts_deps = [
  dependency('nlohmann_json'),
  glsl_dep,
  runtime_dep,
  pipeline_dep,
  get_variable('interp_dep', []),
  device_dep,
]

libscripts = static_library(
  'scripts',
  files(
    'launch_file.cpp',
    'launch_file_run.cpp',
    'amber/buffer.cpp',
    'amber/data_type.cpp',
    'amber/expect.cpp',
    'amber/read_bind.cpp',
    'amber/read_buffer.cpp',
    'amber/read_pipeline.cpp',
    'amber/read_run.cpp',
    'amber/read_sampler.cpp',
    'amber/read_shader.cpp',
    'amber/reader.cpp',
    'amber/runner.cpp',
    'engine.cpp',
    'known_failures.cpp',
    'picture.cpp',
    'piglit/commands.cpp',
    'piglit/context.cpp',
    'piglit/probes.cpp',
    'piglit/textures.cpp',
    'piglit/uniforms.cpp',
    'piglit/vertices.cpp',
    'pixel_probe.cpp',
    'run.cpp',
    'scanner.cpp',
    'shader_test.cpp',
  ),
  dependencies: [scripts_deps, dependency('libpng')],
)

scripts_dep = declare_dependency(link_with: libscripts, dependencies: scripts_deps)
