# The command replays archives with this, and the driver captures them. It is a library of its own
# so that the driver links no front end for source text.
if with['driver']
  vulkan_loader = dependency('vulkan', version: '>= 1.3.239')
  vulkan_headers = vulkan_loader.partial_dependency(compile_args: true, includes: true)
  xxhash = dependency('libxxhash', version: '>= 0.8')
  fossilize_deps = [deflate_dep, json_dep, pipeline_dep, vulkan_headers, xxhash]
  libfossilize = static_library(
    'fossilize',
    files(
      'fossilize/archive.cpp',
      'fossilize/capture.cpp',
      'fossilize/graphics_state.cpp',
      'fossilize/layout.cpp',
      'fossilize/load.cpp',
      'fossilize/objects.cpp',
      'fossilize/records.cpp',
      'vulkan_state.cpp',
    ),
    dependencies: fossilize_deps,
  )
  fossilize_dep = declare_dependency(link_with: libfossilize, dependencies: fossilize_deps)
endif

if not with['tools']
  subdir_done()
endif

inputs_deps = [clc_dep, glsl_dep, pipeline_dep]

libinputs = static_library(
  'inputs',
  files(
    'file_names.cpp',
    'from_glsl.cpp',
    'from_opencl.cpp',
    'from_spirv.cpp',
    'inputs.cpp',
    'other_languages.cpp',
    'shader_test.cpp',
    'specialize.cpp',
    with['driver'] ? 'from_fossilize.cpp' : 'without_fossilize.cpp',
  ),
  dependencies: [inputs_deps, with['driver'] ? fossilize_dep : []],
)

inputs_dep = declare_dependency(link_with: libinputs, dependencies: inputs_deps)
