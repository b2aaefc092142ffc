test('precision', python, args: ['-B', files('precision_test.py'), halfpipe], timeout: 300)
