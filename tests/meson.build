# Every test is a row of `tests`. The test sql/value/calendar is the program
# sql/value/test_calendar.c, which speaks TAP. A row may have:
#
#   needs      what scripts/test must install: Debian packages, and those of `services` below
#   slow       true keeps it out of `scripts/test quick`, as a service does; for over 2 s or so
#   optimised  true runs it on the optimised program too
#   runs       the targets that it starts or loads; it finds `sqlattest` in $SQLATTEST
#   uses       the parts that it links, if not just its own
#   main       its source, if that is not named after it; tests may share one
#   script     what to run in place of a C program
#   sources    its other sources
#   paths      macros for the paths of its fixtures, from its own folder
#   c_args, link_args, args, env, protocol, timeout, priority, is_parallel: as in Meson
services = ['postgres', 'mariadb', 'mysql', 'hsqldb', 'odbc', 'browser', 'postgres-tree', 'runners',
            'mcp']

root = meson.project_source_root()
here = meson.current_source_dir()
python = find_program('python3')

includes = include_directories('.', 'llm')
chat_server = executable('chat_server', 'llm/chat_server.c', dependencies: common)
support = static_library('support', 'support/server.c', 'llm/scripted.c', 'reason/batch/shell.c',
  c_args: [
    '-DWITH_SERVER="@0@"'.format(root / 'scripts/with-server'),
    '-DMYSQL_SERVER="@0@"'.format(root / 'scripts/mysql-server'),
    '-DCHAT_SERVER="@0@"'.format(chat_server.full_path()),
  ],
  include_directories: includes,
  dependencies: common)

# A build of SQLite is loaded into a linker namespace that has no sanitizer runtime.
sqlite_build = {
  'c_args': '-fno-sanitize=all',
  'link_args': '-fno-sanitize=all',
  'dependencies': [sqlite, cc.find_library('dl')],
  'override_options': ['b_lto=false'],
}

tests = {
  'docs/docs': {
    'script': [python, files('docs/test_docs.py')],
    'runs': ['sqlattest'], 'needs': ['sqlite3'], 'optimised': true, 'slow': true, 'timeout': 60,
  },
  'packaging/install': {
    'script': [python, files('packaging/test_install.py')],
    'runs': ['sqlattest', 'man_page', 'notices'], 'needs': ['groff-base', 'zsh'],
    'env': {'BUILD': meson.project_build_root()}, 'slow': true, 'timeout': 60,
  },
  'support/server': {'uses': ['base'], 'needs': ['postgres']},
  'web': {
    'script': files('web/run'),
    'runs': ['sqlattest', 'chat_server'], 'needs': ['browser', 'node', 'sqlite3', 'postgres', 'mariadb', 'bubblewrap'],
    'env': {'CHAT_SERVER': chat_server.full_path(), 'RESULTS': meson.current_build_dir() / 'web'},
    'timeout': 240, 'priority': 100, # It is long, so it starts first.
  },
}
foreach folder : parts + ['fuzz']
  subdir(folder)
endforeach

programs = {}
listing = []
foreach name, row : tests
  uses = row.get('uses', 'script' in row ? [] : [name.split('/')[0]])
  runs = row.get('runs', [])
  needs = row.get('needs', [])

  last_part = ''
  foreach part : parts
    if part in uses or (part == 'app' and 'sqlattest' in runs)
      last_part = part
    endif
  endforeach
  quick = not row.get('slow', false)
  foreach need : needs
    quick = quick and need not in services
  endforeach
  groups = (quick ? ['quick'] : []) + (row.get('optimised', false) ? ['optimised'] : [])
  listing += '|'.join([name, last_part, ' '.join(groups), ' '.join(needs)])
  if last_part not in built_parts
    continue
  endif

  depends = []
  foreach target : runs
    depends += get_variable(target)
  endforeach

  main = row.get('main', fs.parent(name) / 'test_@0@.c'.format(fs.name(name)))
  folder = here / fs.parent(main)
  if 'script' not in row and main not in programs
    c_args = row.get('c_args', [])
    foreach macro, path : row.get('paths', {})
      c_args += '-D@0@="@1@"'.format(macro, folder / path)
    endforeach
    libraries = [common]
    foreach part : uses
      libraries += get_variable(part)
    endforeach
    # sql/value/test_calendar.c is built as sql_value_calendar, and fuzz/fuzz_sql.c as fuzz_sql.
    target = (fs.parent(main) / fs.stem(main)).replace('test_', '').replace('fuzz_', '')
    programs += {
      main: executable(target.underscorify(), main, row.get('sources', []),
        c_args: c_args,
        link_args: row.get('link_args', []),
        include_directories: includes,
        link_with: support,
        dependencies: libraries),
    }
  endif

  command = 'script' in row ? row['script'] : [programs[main]]
  test(name, command[0],
    args: [command.get(1, []), row.get('args', [])],
    env: {'G_TEST_SRCDIR': folder} + row.get('env', {}),
    depends: depends,
    protocol: row.get('protocol', 'tap'),
    timeout: row.get('timeout', 30),
    priority: row.get('priority', 0),
    is_parallel: row.get('is_parallel', true))
endforeach

# scripts/test reads this to learn what to install. It has the tests of parts not yet built too.
configure_file(output: 'listing.txt', command: ['printf', '%s\\n', listing], capture: true)

environment = {
  'LANGUAGE': 'en',
  'PROJECT': root,
  'PYTHONPATH': here / 'support',
  'XDG_CACHE_HOME': root / '.cache',
  'G_SLICE': 'always-malloc',
  # The sanitizer guesses the size of a loaded library's thread-local block from its address, and
  # crashes on a wrong guess. With this it finds those blocks as the loader's allocations.
  'LSAN_OPTIONS': 'intercept_tls_get_addr=0',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
}
foreach setup, program : {
  'default': 'app' in built_parts ? sqlattest.full_path() : '',
  'optimised': root / 'build/sqlattest',
}
  add_test_setup(setup,
    is_default: setup == 'default',
    env: environment + {'SQLATTEST': program},
    # Sanitizers slow every test, and a busy machine must not fail one.
    timeout_multiplier: 10)
endforeach
