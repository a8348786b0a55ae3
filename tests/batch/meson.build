batch_shell = static_library('batch_shell', 'shell.c',
  c_args: '-DPROGRAM="@0@"'.format(sqlattest.full_path()),
  dependencies: test_support)

foreach name : ['formats', 'input', 'resume', 'spread']
  test('batch-' + name,
    executable('test_' + name, 'test_' + name + '.c',
      dependencies: test_support, link_with: batch_shell),
    depends: sqlattest,
    protocol: 'tap')
endforeach
