rules = declare_dependency(
  dependencies: inquiry,
  link_with: static_library('rules',
    'aggregates.c', 'confirm.c', 'contradiction.c', 'dates.c', 'fan_out.c', 'groups.c', 'joins.c',
    'keys.c', 'logic.c', 'node.c', 'nulls.c', 'numbers.c', 'order.c', 'outer_joins.c', 'profile.c',
    'quotes.c', 'rewrite.c', 'rules.c', 'subqueries.c', 'survey.c', 'text.c', 'wording.c',
    dependencies: inquiry))
