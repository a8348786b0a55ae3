patch = {'sources': files('patch/folder.c')}
toolchain = ['bison', 'bubblewrap', 'flex', 'make', 'perl']

# The first to run builds PostgreSQL, which takes minutes. The build is kept in .cache.
tree = {
  'sources': files('cover/postgres.c'),
  'paths': {'POSTGRES_SOURCE': root / 'scripts/postgres-source', 'STORED_FOLDER': 'format-1/folder'},
  'needs': ['postgres-tree', 'git', 'libipc-run-perl', 'patch'] + toolchain,
  'env': {
    'XDG_CONFIG_HOME': meson.current_build_dir(),
    # These checks measure the whole rest of a text at each call, and link maps are megabytes.
    'ASAN_OPTIONS': 'intercept_strstr=0:intercept_strtok=0:intercept_strspn=0:intercept_strchr=0',
  },
  'is_parallel': false,
  'timeout': 240,
}

command = tree + {'sources': files('cover/postgres.c', 'cover/runs.c')}

tests += {
  'pgcover/psql/lexer': {},
  'pgcover/psql/screen': {'paths': {'VERDICTS': 'screening.txt'}},
  'pgcover/psql/script': {},

  'pgcover/patch/context': patch + {'paths': {'FIXTURE': 'tree.txt'}},
  'pgcover/patch/mutants': patch,
  'pgcover/patch/overlay': patch + {'needs': ['git']},
  'pgcover/patch/parse': patch,
  'pgcover/patch/saved': patch + {'needs': ['git']},
  'pgcover/patch/targets': patch,

  'pgcover/counters/counters': {'needs': ['jq', 'make']},
  'pgcover/cluster/build': {'needs': toolchain},
  'pgcover/cluster/mirror': {},
  'pgcover/score/score': {},
  'pgcover/report/report': patch + {'uses': ['app'], 'paths': {'FIXTURE': 'version-1.json'}},

  'pgcover/llm_rounds/options': {'uses': ['app']},
  'pgcover/llm_rounds/reply': {},
  'pgcover/llm_rounds/rounds': {'runs': ['chat_server']},

  'pgcover/corpus/dependencies': {},
  'pgcover/corpus/topic': {},
  'pgcover/harness/script': {},
  'pgcover/harness/spec': {},

  'pgcover/post/post': patch + {'needs': ['git', 'patch']},

  'pgcover/cover/choices': {'paths': {'STATE_FIXTURE': 'format-1/state.json'}},
  'pgcover/cover/trials': tree,
  'pgcover/cover/command': command + {'runs': ['sqlattest', 'chat_server']},
  'pgcover/cover/differences': command + {'runs': ['sqlattest', 'chat_server']},
}
