unmodelled = custom_target(output: 'unmodelled_files.c', depfile: 'unmodelled_files.d',
  command: [embed_folders, 'UNMODELLED_FILES', meson.current_source_dir() / 'function/unmodelled'])

sources = files(
  'syntax/dialect.c', 'syntax/edit.c', 'syntax/keyword.c', 'syntax/lexer.c', 'syntax/limit.c',
  'syntax/outline.c', 'syntax/placeholders.c',
  'syntax/parse_call.c', 'syntax/parse_ddl.c', 'syntax/parse_element.c', 'syntax/parse_expr.c',
  'syntax/parse_from.c', 'syntax/parse_limit.c', 'syntax/parse_literal.c', 'syntax/parse_primary.c',
  'syntax/parse_query.c', 'syntax/parse_type.c', 'syntax/parse_unmodelled.c', 'syntax/parser.c',
  'syntax/print.c', 'syntax/release.c', 'syntax/restrict.c', 'syntax/restrict_expr.c',
  'syntax/parse_alter.c', 'syntax/parse_create.c', 'syntax/parse_drop.c', 'syntax/parse_partition.c',
  'syntax/parse_write.c',

  'value/calendar.c', 'value/collation.c', 'value/collation_name.c', 'value/compare.c',
  'value/decimal.c', 'value/extreme.c', 'value/form.c', 'value/literal.c', 'value/opaque.c', 'value/result.c',
  'value/result_change.c',
  'value/result_json.c', 'value/settings.c', 'value/type.c', 'value/type_name.c', 'value/value.c',
  'value/array.c', 'value/document.c', 'value/interval.c', 'value/structure.c',

  'function/aggregate.c', 'function/arithmetic.c', 'function/bits.c', 'function/call.c',
  'function/cast.c', 'function/choice.c', 'function/coerce.c', 'function/date_format.c',
  'function/date_mysql.c', 'function/date_postgres.c', 'function/date_sqlite.c', 'function/exact.c',
  'function/fold.c', 'function/function.c', 'function/math.c', 'function/moment.c',
  'function/pattern.c', 'function/rounding.c', 'function/signature.c', 'function/substring.c',
  'function/store.c', 'function/text.c', 'function/unmodelled.c',
  'function/cast_structured.c', 'function/clock.c', 'function/array.c', 'function/interval.c',
  'function/json_build.c', 'function/json_path.c', 'function/json_postgres.c', 'function/regex.c',

  'plan/bind.c', 'plan/bind_aggregate.c', 'plan/bind_call.c', 'plan/bind_expr.c',
  'plan/bind_from.c', 'plan/bind_group.c', 'plan/bind_name.c', 'plan/bind_query.c',
  'plan/bind_outside.c', 'plan/bind_parameter.c', 'plan/bind_rules.c', 'plan/bind_strict.c',
  'plan/bind_select.c', 'plan/bind_size.c', 'plan/bind_window.c', 'plan/catalog.c',
  'plan/constraints.c', 'plan/convert.c', 'plan/dependency.c', 'plan/failure.c', 'plan/meet.c',
  'plan/plan.c', 'plan/resolve.c', 'plan/result_type.c', 'plan/schema.c', 'plan/walk.c',
  'plan/load.c', 'plan/load_column.c', 'plan/load_drop.c', 'plan/load_table.c', 'plan/load_type.c',
  'plan/load_unknown.c', 'plan/creation.c', 'plan/indexes.c',
  'plan/bind_change.c', 'plan/bind_constraint.c', 'plan/bind_insert.c', 'plan/bind_merge.c',
  'plan/bind_reference.c', 'plan/bind_store.c', 'plan/bind_update.c', 'plan/bind_upsert.c',
  'plan/bind_write.c',
  'plan/partitions.c', 'plan/product.c', 'plan/rules.c', 'plan/stand_in.c',
  'plan/bind_cast.c', 'plan/bind_clock.c', 'plan/bind_array.c', 'plan/bind_collect.c',
  'plan/bind_operator.c', 'plan/bind_overload.c', 'plan/bind_row.c', 'plan/bind_set_function.c',

  'evaluator/choice.c', 'evaluator/database.c', 'evaluator/eval.c', 'evaluator/eval_expr.c',
  'evaluator/eval_failure.c', 'evaluator/eval_group.c', 'evaluator/eval_rel.c',
  'evaluator/eval_window.c', 'evaluator/eval_write.c', 'evaluator/script.c',
  'evaluator/transfer.c', 'evaluator/validity.c', 'evaluator/breach.c', 'evaluator/eval_product.c',
)

sql = declare_dependency(
  dependencies: base,
  link_with: static_library('sql', sources, unmodelled, dependencies: base))
