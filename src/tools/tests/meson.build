test('command', python, args: ['-B', files('command_test.py'), halfpipe], timeout: 120)
test('fuzz', python, args: ['-B', files('fuzz_test.py'), halfpipe], timeout: 300)
test('report', python, args: ['-B', files('report_test.py'), halfpipe], timeout: 120)
