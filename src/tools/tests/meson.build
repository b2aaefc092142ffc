test('command', python, args: ['-B', files('command_test.py'), halfpipe], timeout: 120)
test('builds', python, args: ['-B', files('builds_test.py'), halfpipe], timeout: 120)
test('fuzz', python, args: ['-B', files('fuzz_test.py'), halfpipe], timeout: 300)
test('optimize', python, args: ['-B', files('optimize_test.py'), halfpipe], timeout: 120)
test('optimized-modules', python, args: ['-B', files('optimized_modules_test.py'), halfpipe], timeout: 120)
test('report', python, args: ['-B', files('report_test.py'), halfpipe], timeout: 120)
test('files', python, args: ['-B', files('files_test.py'), halfpipe], timeout: 120)
test('saved', python, args: ['-B', files('saved_test.py'), halfpipe], timeout: 120)
test('crash', python, args: ['-B', files('crash_test.py'), halfpipe], timeout: 120)
test('step-limit', python, args: ['-B', files('step_limit_test.py'), halfpipe], timeout: 300)
if with['driver']
  test('archives', python, args: ['-B', files('archives_test.py'), halfpipe])
  test('record', python, args: ['-B', files('record_test.py'), halfpipe, vulkan_test], depends: vulkan_driver)
endif
if is_variable('man_page')
  test('man-page', python, args: ['-B', files('man_page_test.py'), halfpipe, man_page])
endif
test('computerator', python, args: ['-B', files('computerator_test.py'), halfpipe], timeout: 120)
test('probes', python, args: ['-B', files('probes_test.py'), halfpipe], timeout: 120)
