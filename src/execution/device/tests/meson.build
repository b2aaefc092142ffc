test(
  'device',
  executable(
    'device_test',
    files(
      'draw_test.cpp',
      'image_test.cpp',
    ),
    dependencies: [device_dep, gtest],
  ),
)
