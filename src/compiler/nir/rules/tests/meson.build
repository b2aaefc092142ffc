rule_claims = []
foreach name, topics : {'table_claims': common_rules + adreno_rules, 'wrong_claims': files('wrong_rules.py')}
  rule_claims += custom_target(
    input: 'claims.cpp.mako',
    output: name + '.cpp',
    command: [rule_generator, '@INPUT@', '@OUTPUT@', target_opcodes, topics],
    env: rule_generator_env,
    depend_files: rule_generator_files + files('../tables/claims.py'),
  )
endforeach

rules_test = executable(
  'rules_test',
  rule_claims,
  files('check_test.cpp', 'evaluate_test.cpp', 'prover.cpp', 'ranges_test.cpp', 'theory.cpp'),
  dependencies: [arithmetic_test_dep, dependency('z3', version: '>= 4.8.12')],
)
test('rules', rules_test, timeout: 300, priority: 1)
test('rule-generator', python, args: files('generator_test.py'), env: rule_generator_env)
