test(
  'layer',
  executable(
    'layer_test',
    files('../../vulkan/tests/client.cpp', 'layer_test.cpp', 'shader_object_test.cpp'),
    cpp_args: '-DLAYER_LIBRARY="@0@"'.format(optimize_layer.full_path()),
    dependencies: [glsl_dep, gtest, vulkan_loader],
  ),
  depends: [optimize_layer, vulkan_driver],
  env: {
    'VK_ICD_FILENAMES': meson.project_build_root() / 'src/vulkan/halfpipe_icd.json',
    'VK_ADD_LAYER_PATH': meson.project_build_root() / 'src/layer',
    'HALFPIPE_DEBUG': 'no-cache,validate',
  },
)
