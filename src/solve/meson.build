# Only Z3's header is needed to build: the library is loaded when a job first needs it.
cc.has_header('z3.h', required: true)
solve = declare_dependency(
  dependencies: eval,
  link_with: static_library('solve',
    'arithmetic.c', 'black_box.c', 'encode_call.c', 'encode_expr.c', 'encode_fold.c',
    'encode_group.c', 'encode_join.c', 'encode_order.c', 'encode_rel.c', 'encode_split.c',
    'encode_window.c', 'model.c', 'prover.c', 'question.c', 'solver.c', 'symbol.c', 'tables.c',
    'term.c', 'text_line.c',
    dependencies: eval))
