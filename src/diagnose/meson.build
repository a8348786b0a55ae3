csv = cc.find_library('csv')

# libxml2 is loaded only to index SQLite's documentation, so only its headers are needed here.
xml_headers = dependency('libxml-2.0', include_type: 'system').partial_dependency(
  compile_args: true, includes: true)

built_in_entries = custom_target(output: 'built_in.c', depfile: 'built_in.d',
  command: [embed_folders, 'BUILT_IN_ENTRIES', meson.project_source_root() / 'knowledge'])

sources = files(
  'dataset/accent.c', 'dataset/arrange.c', 'dataset/breach.c', 'dataset/convert.c',
  'dataset/data.c', 'dataset/describe.c', 'dataset/extract.c', 'dataset/foreign_change.c',
  'dataset/foreign_counter.c', 'dataset/foreign_insert.c', 'dataset/foreign_rows.c',
  'dataset/foreign_storage.c', 'dataset/foreign_value.c', 'dataset/load_csv.c',
  'dataset/load_database.c', 'dataset/load_foreign.c', 'dataset/load_script.c',
  'dataset/load_sheets.c', 'dataset/notation.c', 'dataset/reliance.c', 'dataset/run.c',
  'dataset/run_model.c', 'dataset/run_server.c', 'dataset/run_write.c', 'dataset/live.c',
  'dataset/selection.c', 'dataset/server.c', 'dataset/server_rows.c',
  'dataset/shared.c',
  'dataset/scan.c', 'dataset/sheet.c', 'dataset/sheet_body.c',
  'dataset/sheet_header.c', 'dataset/sheet_totals.c', 'dataset/statements.c', 'dataset/store.c',
  'dataset/survey.c', 'dataset/choices.c', 'dataset/data_file.c', 'dataset/report.c',
  'dataset/respell.c',

  'knowledge/definitions.c', 'knowledge/entry.c', 'knowledge/glossary.c', 'knowledge/index.c',
  'knowledge/knowledge.c', 'knowledge/manual.c', 'knowledge/manual_index.c', 'knowledge/page.c',
  'knowledge/terms.c',

  'trace/fan_out.c', 'trace/illustrate.c', 'trace/outline.c', 'trace/parts.c', 'trace/steps.c',
  'trace/mask.c', 'trace/outputs.c', 'trace/trace.c', 'trace/why_not.c',

  'findings/analysis.c', 'findings/contrast.c', 'findings/edit_diff.c', 'findings/finding.c',
  'findings/changes.c', 'findings/tidy_edit.c',

  'invalid/aggregates.c', 'invalid/brackets.c', 'invalid/characters.c', 'invalid/clauses.c',
  'invalid/columns.c', 'invalid/dates.c', 'invalid/draft.c', 'invalid/functions.c',
  'invalid/gaps.c', 'invalid/idioms.c', 'invalid/lists.c', 'invalid/pattern.c', 'invalid/quotes.c',
  'invalid/repair.c', 'invalid/runtime.c', 'invalid/search.c', 'invalid/shapes.c',
  'invalid/tables.c', 'invalid/tokens.c', 'invalid/tree.c', 'invalid/words.c', 'invalid/writes.c',

  'rules/aggregates.c', 'rules/annotate.c', 'rules/confirm.c', 'rules/contradiction.c',
  'rules/dates.c', 'rules/fan_out.c', 'rules/groups.c', 'rules/joins.c', 'rules/keys.c',
  'rules/logic.c', 'rules/node.c', 'rules/nulls.c', 'rules/numbers.c', 'rules/order.c',
  'rules/outer_joins.c', 'rules/profile.c', 'rules/quotes.c', 'rules/rewrite.c', 'rules/rules.c',
  'rules/subqueries.c', 'rules/text.c', 'rules/wording.c',
  'rules/arrays.c', 'rules/calendar.c', 'rules/cases.c', 'rules/durations.c', 'rules/json.c',
  'rules/latest.c', 'rules/paging.c', 'rules/reach.c', 'rules/recursion.c', 'rules/settings.c',
  'rules/views.c',

  'reference/align.c', 'reference/align_condition.c', 'reference/align_test.c',
  'reference/approach.c', 'reference/attempt.c', 'reference/beam.c', 'reference/borrow.c',
  'reference/change.c', 'reference/change_clause.c', 'reference/change_data.c',
  'reference/change_expr.c', 'reference/change_join.c', 'reference/expected.c', 'reference/fault.c',
  'reference/fix_search.c', 'reference/goal.c', 'reference/guide.c', 'reference/order.c',
  'reference/parsed.c', 'reference/prune.c', 'reference/restyle.c', 'reference/steps.c',
  'reference/test_set.c', 'reference/threshold.c', 'reference/translate.c', 'reference/verify.c', 'reference/write_fix.c',

  'diagnose.c',

  'course/answer.c', 'course/course.c', 'course/exercise.c', 'course/export.c',
  'course/feedback.c', 'course/gradebook.c', 'course/mark.c', 'course/mark_hints.c',
  'course/roster.c', 'course/roster_export.c', 'course/roster_labels.c', 'course/roster_sheet.c',
  'course/setting.c',

  'followup/answer.c', 'followup/followup.c', 'followup/markdown.c', 'followup/mention.c',
  'followup/question.c', 'followup/whereabouts.c',

  'agent/agent.c', 'agent/audit.c', 'agent/calls.c', 'agent/card.c', 'agent/events.c',
  'agent/fit.c', 'agent/loop.c', 'agent/opinion.c', 'agent/prompt.c', 'agent/support.c',
  'agent/tools.c',

  'agent_eval/arms.c', 'agent_eval/cases.c', 'agent_eval/evaluation.c', 'agent_eval/folder.c',
  'agent_eval/gates.c', 'agent_eval/grader.c',
)

diagnose = declare_dependency(
  dependencies: [reason, llm, csv],
  link_with: static_library('diagnose', sources, built_in_entries,
    dependencies: [reason, llm, csv, xml_headers]))
