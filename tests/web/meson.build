# One browser walks the workbench against the real server.
test('web/browser', find_program('run'),
  env: {
    'SQLATTEST': sqlattest.full_path(),
    'CHAT_SERVER': chat_server.full_path(),
    'RESULTS': meson.current_build_dir() / 'results',
  },
  depends: [sqlattest, chat_server],
  protocol: 'tap',
  priority: 100, # It is long, so it starts first.
  timeout: 240)
