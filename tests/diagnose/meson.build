test('diagnose',
  executable('test_diagnose', 'test_diagnose.c', dependencies: [diagnose, invent]),
  protocol: 'tap',
  timeout: 120)
