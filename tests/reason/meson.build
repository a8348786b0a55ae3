brittle_sqlite = shared_library('brittle_sqlite', 'check/brittle_sqlite.c', kwargs: sqlite_build)

workspace = {'sources': files('fixture.c'), 'timeout': 60}
command = {'uses': [], 'runs': ['sqlattest'], 'optimised': true}
batch = command + {'needs': ['jq'], 'env': {'FIXTURES': here / 'reason/batch/format-1'}}
check = command + {
  'main': 'reason/check/test_commands.c', 'uses': ['engine'],
  'paths': {'BRITTLE_SQLITE': brittle_sqlite.full_path()},
}
with_server = files(root / 'scripts/with-server')
real_schemas = {
  'args': [python.full_path(), files('diff/test_schemas.py')], 'runs': ['sqlattest'], 'timeout': 240,
}

tests += {
  'reason/solver/encoding': {'slow': true, 'timeout': 360},
  'reason/solver/terms': {'timeout': 120},
  'reason/solver/texts': {'timeout': 180},

  'reason/normal/pairs': {},
  'reason/normal/soundness': {'slow': true, 'timeout': 600},

  'reason/datagen/construct': workspace + {'timeout': 120},
  'reason/datagen/enumerate': workspace,
  'reason/identity/identity': {'needs': ['postgres', 'mariadb'], 'timeout': 240},
  'reason/workspace/partial': {},
  'reason/querygen/invent': {},

  'reason/diff/pairs': workspace, # It is slow too, but says the most about this part.
  'reason/diff/command': command + {
    'script': [python, files('diff/test_command.py')], 'slow': true, 'timeout': 60,
  },
  'reason/diff/schemas/postgres': real_schemas + {
    'script': [with_server, 'postgres'], 'needs': ['postgres'],
  },
  'reason/diff/schemas/mariadb': real_schemas + {
    'script': [with_server, 'mariadb'], 'needs': ['mariadb'],
  },
  'reason/diff/sides': {'timeout': 60},
  'reason/diff/soundness': {
    'sources': files('../sql/property/known_bugs.c', '../sql/property/trial.c'),
    'needs': ['postgres', 'mariadb'], 'slow': true, 'timeout': 240,
  },
  'reason/gen/gen': workspace,

  'reason/batch/formats': batch + {'needs': ['jq', 'sqlite3']},
  'reason/batch/input': batch + {'slow': true},
  'reason/batch/resume': batch + {'needs': ['jq', 'procps'], 'slow': true},
  'reason/batch/spread': batch + {'needs': ['jq', 'parallel', 'postgres', 'sqlite3']},
  'reason/batch/stored': batch,

  'reason/check/check': {'sources': files('check/faulty_engine.c'), 'slow': true},
  'reason/check/writes': {
    'sources': files('../sql/property/known_bugs.c', '../sql/property/trial.c'),
    'needs': ['postgres', 'mariadb'], 'slow': true, 'timeout': 240,
  },
  'reason/check/commands/sqlite': check + {
    'runs': ['sqlattest', 'brittle_sqlite'], 'needs': ['procps'], 'slow': true,
  },
  'reason/check/commands/postgres': check + {'args': 'postgres', 'needs': ['postgres']},
  'reason/check/commands/mariadb': check + {'args': 'mariadb', 'needs': ['mariadb']},
  'reason/check/commands/mysql': check + {'args': 'mysql', 'needs': ['mysql']},
  'reason/check/commands/hsqldb': check + {'args': 'hsqldb', 'needs': ['hsqldb']},
}
