test('counters', executable('test_counters', 'test_counters.c', dependencies: counters), protocol: 'tap')
