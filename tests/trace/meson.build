test('trace',
  executable('test_trace', 'test_trace.c', dependencies: [trace, test_support]),
  protocol: 'tap')
