test('run', python, args: ['-B', files('run_test.py'), halfpipe], timeout: 120)
test('phones', python, args: ['-B', files('phones_test.py'), halfpipe], timeout: 120)
