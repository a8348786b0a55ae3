# Only Z3's header is needed to build: the library is loaded when a job first needs it.
cc.has_header('z3.h', required: true)

sources = files(
  'solver/arithmetic.c', 'solver/black_box.c', 'solver/difference.c', 'solver/encode_call.c',
  'solver/encode_expr.c', 'solver/encode_fold.c', 'solver/encode_group.c', 'solver/encode_join.c',
  'solver/encode_order.c', 'solver/encode_rel.c', 'solver/encode_split.c', 'solver/encode_window.c',
  'solver/exact_call.c', 'solver/machine.c', 'solver/model.c', 'solver/prover.c',
  'solver/question.c', 'solver/solver.c', 'solver/stretch.c', 'solver/symbol.c', 'solver/tables.c',
  'solver/chain.c', 'solver/encode_array.c', 'solver/encode_write.c', 'solver/term.c', 'solver/text_line.c',
  'solver/automaton.c', 'solver/automaton_search.c', 'solver/pattern.c', 'solver/text_reading.c',
  'solver/text_step.c', 'solver/text_theory.c',

  'normal/apply.c', 'normal/branch.c', 'normal/cancel.c', 'normal/choice.c', 'normal/comparison.c', 'normal/eliminate.c',
  'normal/facts.c', 'normal/form.c', 'normal/inference.c', 'normal/logic.c', 'normal/match.c',
  'normal/normal.c', 'normal/number.c', 'normal/premises.c', 'normal/range.c', 'normal/refute.c',
  'normal/relation.c', 'normal/row.c', 'normal/simplify.c', 'normal/simplify_fold.c',
  'normal/summand.c', 'normal/translate_call.c', 'normal/translate_expr.c',
  'normal/translate_fold.c', 'normal/translate_group.c', 'normal/translate_join.c',
  'normal/translate_order.c', 'normal/translate_rel.c', 'normal/translate_window.c',
  'normal/unify.c', 'normal/witness.c',

  'datagen/alphabet.c', 'datagen/candidates.c', 'datagen/domains.c', 'datagen/enumerate.c',
  'datagen/generator.c', 'datagen/literals.c', 'datagen/readable.c', 'datagen/regex_samples.c',
  'datagen/documents.c', 'datagen/readings.c', 'datagen/shrink.c', 'datagen/tall.c', 'datagen/near_miss.c',
  'datagen/construct.c', 'datagen/tableau_constraint.c', 'datagen/tableau_expr.c',
  'datagen/tableau_formula.c', 'datagen/tableau_group.c', 'datagen/tableau_moves.c',
  'datagen/tableau_rel.c', 'datagen/tableau_rows.c', 'datagen/tableau_search.c', 'datagen/twist.c',

  'querygen/forms.c', 'querygen/invent_from.c', 'querygen/invent_query.c',
  'querygen/invent_schema.c', 'querygen/template.c',
  'querygen/invent_catalog.c', 'querygen/invent_write.c',

  'classes/classes.c', 'classes/classes_expr.c', 'classes/classes_sum.c',
  'classes/classes_children.c', 'classes/classes_null.c', 'classes/classes_pattern.c',
  'classes/classes_write.c',

  'workspace/approach.c', 'workspace/approximate.c', 'workspace/asking.c', 'workspace/draft.c',
  'workspace/example.c', 'workspace/failure_words.c', 'workspace/fallback.c',
  'workspace/mentions.c', 'workspace/observe.c', 'workspace/partial.c', 'workspace/probe.c',
  'workspace/rows_needed.c', 'workspace/setup.c', 'workspace/sides.c',
  'workspace/subject.c', 'workspace/ties.c',
  'workspace/workspace.c', 'workspace/writes.c',

  'identity/callee.c', 'identity/determinacy.c', 'identity/identity.c', 'identity/open_write.c',
  'identity/openness.c', 'identity/referents.c', 'identity/respelling.c', 'identity/sketch.c',
  'identity/sketch_blocks.c', 'identity/sketch_lists.c', 'identity/steadiness.c',
  'identity/steadiness_routine.c', 'identity/steadiness_write.c',

  'diff/diff.c', 'diff/diff_account.c', 'diff/diff_compare.c', 'diff/diff_json.c',
  'diff/diff_proof.c', 'diff/diff_search.c', 'diff/diff_unbounded.c', 'diff/diff_witness.c',
  'diff/edits.c', 'diff/edits_proof.c', 'diff/migration.c',

  'gen/from_engine.c', 'gen/from_plan.c', 'gen/gen.c', 'gen/gen_json.c', 'gen/mutants.c',
  'gen/mutants_write.c',

  'batch/batch.c', 'batch/format.c', 'batch/journal.c', 'batch/lines.c', 'batch/pair_worker.c',
  'batch/pairs.c', 'batch/record.c', 'batch/report.c',

  'check/check.c', 'check/checked_query.c', 'check/checker.c', 'check/cuts.c', 'check/defect.c',
  'check/hunt.c', 'check/hunt_worker.c', 'check/oracle.c', 'check/perturb.c',
  'check/physical_design.c', 'check/reduce.c', 'check/replay.c', 'check/report.c', 'check/rerun.c',
  'check/planner.c', 'check/runner.c', 'check/runner_whole.c', 'check/stored_suite.c',
)

reason = declare_dependency(
  dependencies: engine,
  link_with: static_library('reason', sources, dependencies: engine))
