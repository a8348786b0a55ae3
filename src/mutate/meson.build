recipes = custom_target('recipes',
  input: files(
    'recipes/actions.sql', 'recipes/changes.sql', 'recipes/modes.sql', 'recipes/properties.sql',
    'recipes/queries.sql', 'recipes/settings.sql', 'recipes/sources.sql', 'recipes/statements.sql',
    'recipes/tables.sql', 'recipes/types.sql'),
  output: 'recipe_files.c',
  capture: true,
  command: [embed, 'RECIPE_FILES', '@INPUT@'])

templates = custom_target('templates',
  input: files(
    'templates/common_tables.sql', 'templates/copy.sql', 'templates/databases.sql',
    'templates/grouping.sql',
    'templates/indexes.sql', 'templates/inheritance.sql', 'templates/joins.sql',
    'templates/operators.sql', 'templates/parallel.sql', 'templates/partitions.sql',
    'templates/privileges.sql', 'templates/tables.sql', 'templates/transactions.sql',
    'templates/triggers.sql', 'templates/types.sql', 'templates/vacuum.sql',
    'templates/views.sql',
  ),
  output: 'template_files.c',
  capture: true,
  command: [embed, 'TEMPLATE_FILES', '@INPUT@'])

mutate = declare_dependency(
  dependencies: mine,
  link_with: static_library('mutate',
    'automaton.c', 'directed.c', 'grammar.c', 'grow.c', 'inventory.c', 'mutations.c', 'names.c',
    'phrases.c', 'nursery.c', 'recipes.c', 'reshape.c', 'scent.c', 'stock.c', 'values.c',
    recipes, templates,
    dependencies: mine))
