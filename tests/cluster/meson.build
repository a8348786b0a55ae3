test('cluster/mirror', executable('test_mirror', 'test_mirror.c', dependencies: cluster), protocol: 'tap')
