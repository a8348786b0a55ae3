recipes = custom_target(output: 'recipe_files.c', depfile: 'recipe_files.d',
  command: [embed_folders, 'RECIPE_FILES', meson.current_source_dir() / 'recipes'])
templates = custom_target(output: 'template_files.c', depfile: 'template_files.d',
  command: [embed_folders, 'TEMPLATE_FILES', meson.current_source_dir() / 'templates'])

mutate = declare_dependency(
  dependencies: mine,
  link_with: static_library('mutate',
    'automaton.c', 'directed.c', 'grammar.c', 'grow.c', 'inventory.c', 'mutations.c', 'names.c',
    'phrases.c', 'nursery.c', 'recipes.c', 'reshape.c', 'scent.c', 'stock.c', 'values.c',
    recipes, templates,
    dependencies: mine))
