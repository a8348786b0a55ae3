foreach name : ['lexer', 'screen', 'script']
  test('psql-' + name,
    executable('test_' + name, 'test_' + name + '.c',
      c_args: '-DVERDICTS="@0@"'.format(meson.current_source_dir() / 'screening.txt'),
      dependencies: psql),
    protocol: 'tap')
endforeach
