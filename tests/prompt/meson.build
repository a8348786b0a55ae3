test('prompt-reply', executable('test_reply', 'test_reply.c', dependencies: prompt),
  protocol: 'tap')
test('prompt-rounds',
  executable('test_rounds', 'test_rounds.c', dependencies: [prompt, scripted_chat]),
  depends: chat_server,
  protocol: 'tap')
test('prompt-options',
  executable('test_options', 'test_options.c', dependencies: cli),
  protocol: 'tap')
