test('cover/choices',
  executable('test_choices', 'test_choices.c',
    c_args: '-DSTATE_FIXTURE="@0@"'.format(meson.current_source_dir() / 'format-1/state.json'),
    dependencies: cover),
  protocol: 'tap')

# The first to run builds PostgreSQL, which takes minutes. The build is kept in .cache.
foreach name : ['lab', 'command']
  test('cover/' + name,
    executable('test_' + name, 'test_' + name + '.c', 'postgres.c',
      c_args: [
        '-DPOSTGRES_SOURCE="@0@"'.format(meson.project_source_root() / 'scripts/postgres-source'),
        '-DSTORED_FOLDER="@0@"'.format(meson.current_source_dir() / 'format-1/folder'),
        '-DSQLATTEST="@0@"'.format(sqlattest.full_path()),
      ],
      dependencies: [cover, scripted_chat]),
    env: {
      'XDG_CACHE_HOME': meson.project_source_root() / '.cache',
      'XDG_CONFIG_HOME': meson.current_build_dir(),
      # These checks measure the whole rest of a text at each call, and link maps are megabytes.
      'ASAN_OPTIONS': 'intercept_strstr=0:intercept_strtok=0:intercept_strspn=0:intercept_strchr=0',
    },
    depends: [sqlattest, chat_server],
    is_parallel: false,
    protocol: 'tap',
    timeout: 240)
endforeach
