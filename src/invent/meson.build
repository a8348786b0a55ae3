invent = declare_dependency(
  dependencies: sql,
  link_with: static_library('invent',
    'forms.c', 'invent_from.c', 'invent_query.c', 'invent_schema.c', 'template.c',
    dependencies: sql))
