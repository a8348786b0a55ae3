cli = {'uses': [], 'runs': ['sqlattest'], 'optimised': true, 'timeout': 60}
served = {
  'sources': files('server/served.c'),
  'uses': [], 'runs': ['sqlattest'], 'timeout': 60,
}

tests += {
  'app/cli/cases': cli + {'needs': ['jq', 'sqlite3'], 'slow': true},
  'app/cli/process': cli,

  'app/mcp/client': {
    'script': files('mcp/run'),
    'runs': ['sqlattest'], 'needs': ['node'], 'protocol': 'exitcode', 'slow': true, 'timeout': 60,
  },

  'app/server/api': served + {'slow': true},
  'app/server/cache': {},
  'app/server/guard': served,
  'app/server/limits': served + {'slow': true},
  'app/server/model': served + {'runs': ['sqlattest', 'chat_server']},
}
