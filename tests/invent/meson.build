test('invent', executable('test_invent', 'test_invent.c', dependencies: [invent, plan]),
  protocol: 'tap')
