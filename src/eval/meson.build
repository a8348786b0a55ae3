eval = declare_dependency(
  dependencies: plan,
  link_with: static_library('eval',
    'choice.c', 'database.c', 'eval.c', 'eval_expr.c', 'eval_group.c', 'eval_rel.c',
    'eval_window.c', 'script.c', 'validity.c',
    dependencies: plan))
