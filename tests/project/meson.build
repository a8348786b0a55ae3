runner = {'runs': ['sqlattest'], 'timeout': 120}

tests += {
  'project/dbt': runner + {
    'script': [python, files('test_dbt.py')], 'needs': ['postgres', 'git', 'runners'],
  },
  'project/hook': runner + {
    'script': [python, files('test_hook.py')], 'needs': ['postgres', 'git', 'runners'],
  },
  'project/runners': runner + {
    'script': [python, files('test_runners.py')],
    'needs': ['postgres', 'mariadb', 'sqlite3', 'pgtap', 'faketime', 'runners'],
  },
}
