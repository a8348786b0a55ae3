# scripts/fuzz compiles with this flag. Any other build replays the seeds as tests.
fuzzing = get_option('c_args').contains('-fsanitize=fuzzer-no-link')
driver = fuzzing ? files('fuzz.c') : files('fuzz.c', 'replay.c')
# It is linked before the libraries, and so takes the place of their transport.
wire = {'sources': driver + files('wire.c')}

foreach target, row : {
  'events': {'uses': ['llm']} + wire,
  'files': {'uses': ['pgcover']},
  'http': {'uses': ['app']} + wire,
  'like': {'uses': ['reason']},
  'notes': {'uses': ['pgcover']},
  'patch': {'uses': ['pgcover']},
  'psql': {'uses': ['pgcover']},
  'reply': {'uses': ['diagnose', 'pgcover']},
  'sql': {'uses': ['sql']},
  'statements': {'uses': ['project']},
  'values': {'uses': ['sql']},
}
  tests += {
    'fuzz' / target: {
      'main': 'fuzz/fuzz_@0@.c'.format(target),
      'sources': driver,
      # A fuzzer needs many runs, and a test the same run each time.
      'c_args': ['-DJOB_SECONDS=' + (fuzzing ? '0.05' : '600.0')],
      'link_args': fuzzing ? ['-fsanitize=fuzzer'] : [],
      'args': here / 'fuzz/seeds' / target,
    } + row,
  }
endforeach
