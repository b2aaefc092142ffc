configure_file(
  input: '../manifest.json.in',
  output: 'halfpipe_optimize.@0@.json'.format(host_machine.cpu_family()),
  configuration: {'library': get_option('prefix') / get_option('libdir') / layer_library},
  install_dir: get_option('datadir') / 'vulkan/explicit_layer.d',
)
