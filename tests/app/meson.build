cli = {'uses': [], 'runs': ['sqlattest'], 'optimised': true, 'timeout': 60}
servers = {'runs': ['sqlattest'], 'needs': ['postgres', 'mariadb', 'bubblewrap'], 'timeout': 90}
served = {
  'sources': files('server/served.c'),
  'uses': [], 'runs': ['sqlattest'], 'timeout': 60,
}
preview = served + {
  'main': 'app/server/test_preview.c', 'paths': {'SHEETS': root / 'tests/web/fixtures/sheets'},
  'timeout': 240,
}
exercises = served + {
  'main': 'app/server/test_exercises.c', 'uses': ['base'], 'runs': ['sqlattest', 'chat_server'],
  'timeout': 240,
}

tests += {
  'app/cli/cases': cli + {'needs': ['jq', 'git', 'sqlite3', 'postgres', 'mariadb']},
  'app/cli/process': cli,

  'app/servers/diagnose': servers + {
    'script': [python, files('servers/test_diagnose.py')], 'timeout': 240,
    'runs': ['sqlattest', 'chat_server'], 'env': {'CHAT_SERVER': chat_server.full_path()},
  },
  'app/servers/engine': servers + {'script': [python, files('servers/test_engine.py')]},
  'app/servers/named': servers + {'script': [python, files('servers/test_named.py')]},
  'app/servers/writes': servers + {
    'script': [python, files('servers/test_writes.py')], 'timeout': 240,
  },
  'app/servers/throwaway': servers + {
    'script': [python, files('servers/test_throwaway.py')], 'optimised': true,
    'needs': ['postgres', 'mariadb', 'mysql', 'bubblewrap'],
  },

  'app/mcp/client': {
    'script': files('mcp/run'),
    'runs': ['sqlattest'], 'needs': ['node'], 'protocol': 'exitcode', 'slow': true, 'timeout': 60,
  },
  'app/mcp/revisions': {
    'script': files('mcp/revisions'), 'runs': ['sqlattest'], 'needs': ['mcp'], 'timeout': 60,
  },

  'app/server/api': served + {'slow': true},
  'app/server/cache': {},
  'app/server/chinese': served + {'slow': true, 'timeout': 240},
  'app/server/exercises': exercises + {'slow': true, 'args': ['-p', '/exercises']},
  'app/server/exercise_engines': exercises + {'needs': servers['needs'], 'args': ['-p', '/engines']},
  'app/server/preview': preview + {'args': ['-p', '/preview']},
  'app/server/preview_engines': preview + {'needs': servers['needs'], 'args': ['-p', '/engines']},
  'app/server/engines': servers + {
    'script': [python, files('server/test_engines.py')], 'timeout': 400,
    'needs': ['postgres', 'mariadb', 'mysql', 'bubblewrap'],
  },
  'app/server/engine_cache': {},
  'app/server/guard': served,
  'app/server/limits': served + {'slow': true},
  'app/server/model': served + {'runs': ['sqlattest', 'chat_server']},
}
