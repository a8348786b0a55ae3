mine = declare_dependency(
  dependencies: lab,
  link_with: static_library('mine',
    'corpus.c', 'effect.c', 'excerpt.c', 'lineage.c', 'mine.c', 'reach.c', 'stand_in.c', 'survey.c',
    dependencies: lab))
