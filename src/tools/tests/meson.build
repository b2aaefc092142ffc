test('command', python, args: ['-B', files('command_test.py'), halfpipe], timeout: 120)
