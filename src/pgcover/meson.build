# libclang is loaded when it is first needed, so only its header is needed here. Debian keeps that
# in a folder for each version.
clang_flags = []
foreach version : range(7, 41)
  folder = '/usr/lib/llvm-@0@/include'.format(version)
  if import('fs').is_file(folder / 'clang-c/Index.h')
    clang_flags = ['-isystem', folder]
  endif
endforeach
cc.has_header('clang-c/Index.h', args: clang_flags, required: true)

# So is GMime.
gmime = dependency('gmime-3.0', include_type: 'system').partial_dependency(
  compile_args: true, includes: true)

here = meson.current_source_dir()
embedded = [
  custom_target(output: 'runtime_files.c', depfile: 'runtime_files.d',
    command: [embed_folders, 'RUNTIME_FILES', here / 'counters/runtime']),
  custom_target(output: 'style_files.c', depfile: 'style_files.d',
    command: [embed_folders, 'STYLE_FILES', here / 'report/style']),
  custom_target(output: 'recipe_files.c', depfile: 'recipe_files.d',
    command: [embed_folders, 'RECIPE_FILES', here / 'fuzz/recipes']),
  custom_target(output: 'template_files.c', depfile: 'template_files.d',
    command: [embed_folders, 'TEMPLATE_FILES', here / 'fuzz/templates']),
  custom_target(output: 'support_files.c', depfile: 'support_files.d',
    command: [embed_folders, 'SUPPORT_FILES', here / 'harness/support', here / 'harness/scenarios']),
]

sources = files(
  'psql/blocks.c', 'psql/danger.c', 'psql/lexer.c', 'psql/quote.c', 'psql/screen.c',
  'psql/script.c', 'psql/value.c',

  'patch/apply.c', 'patch/change.c', 'patch/clues.c', 'patch/context.c', 'patch/describe.c',
  'patch/diff.c', 'patch/entries.c', 'patch/evaluator.c', 'patch/from_dataset.c',
  'patch/from_git.c', 'patch/from_lines.c', 'patch/from_patch.c', 'patch/guards.c', 'patch/hunk.c',
  'patch/index.c', 'patch/locate.c', 'patch/mail.c', 'patch/mime.c', 'patch/mutants.c',
  'patch/outline.c', 'patch/overlay.c', 'patch/scan.c', 'patch/text.c', 'patch/token.c',
  'patch/topics.c', 'patch/tree.c',

  'counters/counter_map.c', 'counters/coverage.c', 'counters/flow.c', 'counters/instrument.c',
  'counters/notes.c',

  'cluster/build.c', 'cluster/cluster.c', 'cluster/compile.c', 'cluster/mirror.c',
  'cluster/variant.c', 'cluster/workspace.c',

  'score/merge.c', 'score/metrics.c', 'score/run.c', 'score/submission.c',

  'report/html.c', 'report/json.c', 'report/lcov.c', 'report/listing.c', 'report/page.c',
  'report/report.c',

  'llm_rounds/asker.c', 'llm_rounds/cache.c', 'llm_rounds/compose.c', 'llm_rounds/examples.c',
  'llm_rounds/reply.c', 'llm_rounds/rounds.c',

  'trial/case.c', 'trial/case_store.c', 'trial/cleanup.c', 'trial/difference.c', 'trial/finish.c',
  'trial/goal.c', 'trial/runner.c', 'trial/server_settings.c', 'trial/setup.c', 'trial/shrink.c',
  'trial/statement.c',

  'corpus/corpus.c', 'corpus/dependencies.c', 'corpus/effect.c', 'corpus/excerpt.c',
  'corpus/hit_index.c', 'corpus/mine.c', 'corpus/profile.c', 'corpus/selection.c',
  'corpus/synthetic_rows.c', 'corpus/topic.c',

  'fuzz/automaton.c', 'fuzz/dictionary.c', 'fuzz/differential.c', 'fuzz/directed.c',
  'fuzz/expressions.c', 'fuzz/fuzzer.c', 'fuzz/grammar.c', 'fuzz/grow.c', 'fuzz/guard_hints.c',
  'fuzz/inventory.c', 'fuzz/likely_statements.c', 'fuzz/mutations.c', 'fuzz/names.c',
  'fuzz/phrases.c', 'fuzz/recipes.c', 'fuzz/repair.c', 'fuzz/reshape.c', 'fuzz/search.c',
  'fuzz/seed_pool.c', 'fuzz/seed_queue.c', 'fuzz/values.c',

  'harness/draft.c', 'harness/draft_queue.c', 'harness/explore.c', 'harness/missed_goals.c',
  'harness/saved_coverage.c', 'harness/script.c', 'harness/settings.c', 'harness/shrink.c',
  'harness/spec.c', 'harness/tap_runner.c', 'harness/test.c',

  'post/addition.c', 'post/placement.c', 'post/rename.c',

  'cover/attempt.c', 'cover/candidates.c', 'cover/choose.c', 'cover/comparisons.c',
  'cover/explore.c', 'cover/findings.c', 'cover/goals.c', 'cover/job.c', 'cover/outcome.c',
  'cover/publish.c', 'cover/publish_patch.c', 'cover/publish_scripts.c', 'cover/publish_sql.c',
  'cover/record.c', 'cover/resume.c', 'cover/rounds.c', 'cover/run_state.c', 'cover/submit.c',
)

pgcover = declare_dependency(
  dependencies: llm,
  link_with: static_library('pgcover', sources, embedded, c_args: clang_flags,
    dependencies: [llm, gmime]))
