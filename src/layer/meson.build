structure_sizes = custom_target(
  input: ['tables/generate.py', 'tables/structure_sizes.cpp.mako', vk_xml],
  output: 'structure_sizes.cpp',
  command: [python, '-B', '@INPUT@', '@OUTPUT@'],
)

optimize_layer = shared_module(
  'VkLayer_halfpipe_optimize',
  files('chain.cpp', 'entry_points.cpp', 'float16.cpp', 'optimizer.cpp'),
  structure_sizes,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  dependencies: [pipeline_dep, vulkan_loader.partial_dependency(compile_args: true, includes: true)],
  install: true,
)

layer_library = 'libVkLayer_halfpipe_optimize.so'
configure_file(
  input: 'manifest.json.in',
  output: 'halfpipe_optimize.json',
  configuration: {'library': './' + layer_library},
)
# In a folder of its own, since the loader reads every manifest beside the one above.
subdir('installed')
