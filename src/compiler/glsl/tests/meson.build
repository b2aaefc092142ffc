test('glsl', executable('glsl_test', 'glsl_test.cpp', dependencies: [glsl_dep, gtest]))

# With an empty list of known failures, a test that is skipped fails too.
run_mends = ['run', meson.current_source_dir() / 'mends', '--known-failures', '/dev/null']
test('glsl-mends', halfpipe, args: run_mends, timeout: 120)
test('glsl-mends-ir', halfpipe, args: run_mends + ['--engine', 'ir'], timeout: 120)
# This shows every operation that is wrongly marked mediump, whether or not narrowing it would pay.
test('glsl-mends-narrow', halfpipe, args: run_mends + ['--stress', 'narrow-everything'], timeout: 120)
