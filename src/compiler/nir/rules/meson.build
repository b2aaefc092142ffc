# Within a phase, rules are tried in the order of these files.
common_rules = files(
  'topics/floats.py',
  'topics/integers.py',
  'topics/bits.py',
  'topics/selects.py',
  'topics/comparisons.py',
  'topics/conversions.py',
  'topics/mediump.py',
)

rule_generator = [python, '-B', files('tables/generate.py')]
rule_table_template = files('tables/table.cpp.mako')
rule_generator_env = {'PYTHONPATH': meson.current_source_dir() / '../tables'}
rule_generator_files = nir_tables + files(
  'tables/encode.py',
  'tables/language.py',
  'tables/patterns.py',
  'tables/sizes.py',
)

nir_sources += custom_target(
  input: rule_table_template,
  output: 'common_table.cpp',
  command: [rule_generator, '@INPUT@', '@OUTPUT@', target_opcodes, common_rules],
  env: rule_generator_env,
  depend_files: rule_generator_files,
)

nir_sources += files(
  'float_range.cpp',
  'integer_range.cpp',
  'live_uses.cpp',
  'matcher.cpp',
  'rules.cpp',
  'uniform_values.cpp',
)
