served = static_library('served', 'served.c',
  c_args: '-DPROGRAM="@0@"'.format(sqlattest.full_path()),
  dependencies: common)

foreach name : ['api', 'guard', 'limits', 'model']
  test('server-' + name,
    executable('test_' + name, 'test_' + name + '.c',
      dependencies: scripted_chat, link_with: served),
    depends: [sqlattest, chat_server],
    protocol: 'tap',
    timeout: 60)
endforeach

test('server-cache',
  executable('test_cache', 'test_cache.c', dependencies: common, link_with: server_library),
  protocol: 'tap')
