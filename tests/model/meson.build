chat_server = executable('chat_server', 'chat_server.c', dependencies: common)

# A test that uses this needs `depends: chat_server` too.
scripted_chat = declare_dependency(
  include_directories: include_directories('.'),
  dependencies: common,
  link_with: static_library('scripted_chat', 'scripted.c',
    c_args: '-DCHAT_SERVER="@0@"'.format(chat_server.full_path()),
    dependencies: common))
