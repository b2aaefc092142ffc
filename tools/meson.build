test('measuring-tools', python, args: ['-B', '-m', 'unittest', 'discover', '-v', '-s', 'tests'],
     workdir: meson.current_source_dir(), timeout: 120)

if with['driver']
  # SPIRV-Cross is not looked up, so that only someone who asks for this target needs it, and may
  # install it after the build folder has been set up.
  executable(
    'vk-compile',
    files(
      'vk-compile/device.cpp',
      'vk-compile/executables.cpp',
      'vk-compile/main.cpp',
      'vk-compile/pipeline.cpp',
      'vk-compile/reflect.cpp',
    ),
    dependencies: dependency('vulkan'),
    link_args: '-lspirv-cross-c-shared',
    build_by_default: false,
  )
endif
