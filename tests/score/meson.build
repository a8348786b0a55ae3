test('score', executable('test_score', 'test_score.c', dependencies: score), protocol: 'tap')
