test('layers', python, args: files('layers_test.py'))
test('setup', python, args: ['-B', files('setup_test.py')])
test('corpus-checks', python, args: ['-B', files('corpus_checks_test.py')])
