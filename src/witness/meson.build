witness = declare_dependency(
  dependencies: [search, solve, engine],
  link_with: static_library('witness',
    'classes.c', 'classes_expr.c', 'diff.c', 'diff_json.c', 'diff_proof.c', 'diff_search.c', 'gen.c', 'gen_json.c', 'mutants.c', 'reach.c', 'stage.c', 'stage_ddl.c', 'stage_text.c', 'subject.c',
    'workspace.c',
    dependencies: [search, solve, engine]))
