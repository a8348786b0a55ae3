test('goal',
  executable('test_goal', 'test_goal.c', dependencies: [goal, test_support]),
  protocol: 'tap')
