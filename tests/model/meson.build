chat_server = executable('chat_server', 'chat_server.c', dependencies: common)

# A test that uses this needs `depends: chat_server` too.
scripted_chat = declare_dependency(
  include_directories: include_directories('.'),
  dependencies: common,
  link_with: static_library('scripted_chat', 'scripted.c',
    c_args: '-DCHAT_SERVER="@0@"'.format(chat_server.full_path()),
    dependencies: common))

foreach name : ['client', 'parsers', 'settings']
  test('model-' + name,
    executable('test_' + name, 'test_' + name + '.c',
      c_args: '-DSTREAMS="@0@"'.format(meson.current_source_dir() / 'streams.json'),
      dependencies: [model, scripted_chat]),
    depends: chat_server,
    protocol: 'tap')
endforeach
