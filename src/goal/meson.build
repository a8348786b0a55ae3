goal = declare_dependency(
  dependencies: [inquiry, trace],
  link_with: static_library('goal',
    'borrow.c', 'change.c', 'change_clause.c', 'change_expr.c', 'change_join.c', 'exam.c',
    'expected.c', 'fault.c', 'goal.c', 'judge.c', 'mend.c', 'retouch.c', 'sketch.c', 'translate.c',
    dependencies: [inquiry, trace]))
