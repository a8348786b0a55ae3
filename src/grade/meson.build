grade = declare_dependency(
  dependencies: agent,
  link_with: static_library('grade',
    'arms.c', 'cases.c', 'evaluation.c', 'gates.c', 'grader.c', 'ledger.c',
    dependencies: agent))
