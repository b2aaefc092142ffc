test('glsl', executable('glsl_test', 'glsl_test.cpp', dependencies: [glsl_dep, gtest]))

# With an empty list of known failures, a test that is skipped fails too.
run_workarounds = ['run', meson.current_source_dir() / 'workarounds', '--known-failures', '/dev/null']
test('glsl-workarounds', halfpipe, args: run_workarounds, timeout: 120)
test('glsl-workarounds-ir', halfpipe, args: run_workarounds + ['--engine', 'ir'], timeout: 120)
# This shows every operation that is wrongly marked mediump, whether or not narrowing it would pay.
test('glsl-workarounds-narrow', halfpipe, args: run_workarounds + ['--stress', 'narrow-everything'], timeout: 120)
