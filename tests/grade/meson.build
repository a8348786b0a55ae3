foreach name : ['commands', 'gates']
  test('grade-' + name,
    executable('test_' + name, 'test_' + name + '.c',
      c_args: '-DPROJECT="@0@"'.format(meson.project_source_root()),
      dependencies: [grade, scripted_chat, test_support], link_with: batch_shell),
    depends: [sqlattest, chat_server],
    protocol: 'tap')
endforeach
