batch_shell = static_library('batch_shell', 'shell.c',
  c_args: '-DPROGRAM="@0@"'.format(sqlattest.full_path()),
  dependencies: test_support)

foreach name : ['formats', 'input', 'resume', 'spread', 'stored']
  test('batch-' + name,
    executable('test_' + name, 'test_' + name + '.c',
      dependencies: test_support, link_with: batch_shell),
    env: {'FIXTURES': meson.current_source_dir() / 'format-1'},
    depends: sqlattest,
    protocol: 'tap')
endforeach
