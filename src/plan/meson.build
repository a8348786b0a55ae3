plan = declare_dependency(
  dependencies: function,
  link_with: static_library('plan',
    'bind.c', 'bind_aggregate.c', 'bind_call.c', 'bind_expr.c', 'bind_from.c', 'bind_group.c',
    'bind_name.c', 'bind_query.c', 'bind_select.c', 'bind_size.c', 'bind_window.c',
    'constraints.c', 'convert.c', 'dependency.c', 'plan.c', 'precision.c', 'schema.c', 'walk.c',
    dependencies: function))
