faulty_sqlite = shared_library('faulty_sqlite', 'faulty_sqlite.c', kwargs: sqlite_build)

contract = {'sources': files('contract.c', 'expect.c')}

tests += {
  'engine/address': contract,
  'engine/child': contract + {
    'runs': ['faulty_sqlite'], 'paths': {'FAULTY_SQLITE': faulty_sqlite.full_path()},
  },
  'engine/embedded': contract + {'slow': true},
  'engine/hsqldb': contract + {'needs': ['hsqldb']},
  'engine/mariadb': contract + {'needs': ['mariadb']},
  'engine/migrations': {},
  'engine/mysql': contract + {'needs': ['mysql'], 'timeout': 60},
  'engine/odbc': contract + {'needs': ['odbc', 'postgres', 'mariadb']},
  'engine/postgres': contract + {'needs': ['postgres']},
}
