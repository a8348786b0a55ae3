repair = declare_dependency(
  dependencies: inquiry,
  link_with: static_library('repair',
    'aggregates.c', 'brackets.c', 'characters.c', 'clauses.c', 'columns.c', 'dates.c', 'draft.c',
    'functions.c', 'gaps.c', 'idioms.c', 'lists.c', 'pattern.c', 'quotes.c', 'repair.c',
    'runtime.c', 'search.c', 'shapes.c', 'sight.c', 'symptom.c', 'tables.c', 'tokens.c', 'words.c',
    dependencies: inquiry))
