fuzz_targets = {
  'spirv': [files('spirv.cpp'), pipeline_dep],
  'ir_text': [files('ir_text.cpp'), nir_dep],
  'assembly': [files('assembly.cpp'), isa_dep],
  'scripts': [files('fixed_front_end.cpp', 'scripts.cpp'), scripts_dep],
  'fossilize': [files('fossilize.cpp'), fossilize_dep],
  'cache_entry': [files('cache_entry.cpp'), cache_entry_dep],
}

has_libfuzzer = '-fsanitize=fuzzer-no-link' in get_option('cpp_args')
run_seeds = static_library('run_seeds', 'run_seeds.cpp', dependencies: util_dep)
libfuzzer_entry = static_library('libfuzzer_entry', 'libfuzzer.cpp', dependencies: util_dep)
spirv_mutator = static_library('spirv_mutator', 'spirv_mutator.cpp', dependencies: spirv_dep)

seed_runners = []
foreach name, parts : fuzz_targets
  target = static_library(name + '_target', parts[0], dependencies: parts[1])
  seed_runners += executable(
    'seeds_' + name,
    link_whole: [run_seeds, target],
    dependencies: parts[1],
  )
  if has_libfuzzer
    executable(
      'fuzz_' + name,
      link_whole: [libfuzzer_entry, target] + (name == 'spirv' ? [spirv_mutator] : []),
      link_args: '-fsanitize=fuzzer',
      dependencies: parts[1],
      build_by_default: false,
    )
  endif
endforeach

make_seeds = executable(
  'make_seeds',
  files('../../compiler/nir/tests/pass_cases.cpp', 'make_seeds.cpp'),
  dependencies: [cache_entry_dep, fossilize_dep, scripts_dep, verify_dep],
)
test('fuzz-seeds', python, args: ['-B', files('seeds_test.py'), make_seeds, seed_runners], timeout: 120)
