test('run', python, args: ['-B', files('run_test.py'), halfpipe], timeout: 120)
