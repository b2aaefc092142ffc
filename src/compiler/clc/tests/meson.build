test('opencl', python, args: ['-B', files('opencl_test.py'), halfpipe], timeout: 120)
