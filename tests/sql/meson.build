terms = {'sources': files('function/grid.c', 'function/term.c')}

tests += {
  'sql/value/calendar': {},
  'sql/value/collations': {'uses': ['engine'], 'needs': ['postgres', 'mariadb', 'mysql']},
  'sql/value/result': {},
  'sql/value/type': {},
  'sql/value/value': {},

  'sql/function/function': terms,
  'sql/function/engines': terms + {'uses': ['engine'], 'needs': ['postgres', 'mariadb']},

  'sql/plan/plan': {},

  'sql/dialect/servers': {'uses': ['engine'], 'needs': ['postgres', 'mariadb']},

  'sql/property/damage': {'uses': ['reason'], 'slow': true},
  'sql/property/engines': {
    'sources': files('property/known_bugs.c', 'property/trial.c'),
    'uses': ['reason'], 'needs': ['postgres', 'mariadb'], 'timeout': 60,
  },
}

# One program runs the transcripts of the parser, the binder and the evaluator.
foreach transcript : [
  'syntax/errors', 'syntax/spellings',
  'plan/errors', 'plan/schemas', 'plan/statements',
  'dialect/parameters', 'dialect/refusals',
  'evaluator/choices', 'evaluator/failures', 'evaluator/types',
  'evaluator/semantics', 'evaluator/validity', 'evaluator/values',
]
  tests += {
    'sql' / transcript: {'main': 'sql/evaluator/test_transcript.c', 'args': files(transcript + '.txt')},
  }
endforeach
