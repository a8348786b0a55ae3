test('inquiry',
  executable('test_inquiry', 'test_inquiry.c', dependencies: inquiry),
  protocol: 'tap',
  timeout: 60)
