test('layers', python, args: files('layers_test.py'))
