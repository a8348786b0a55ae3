# libmicrohttpd is loaded by `serve`, so only its header is needed here.
microhttpd_header = dependency('libmicrohttpd', include_type: 'system').partial_dependency(
  compile_args: true, includes: true)

datasets = files('server/datasets/datasets.json')
foreach name : ['library', 'school', 'shop']
  foreach part : ['sqlite', 'postgres', 'mysql', 'rows']
    datasets += files(f'server/datasets/@name@.@part@.sql')
  endforeach
endforeach

assets = custom_target(output: 'assets.c', capture: true, input: web_files + datasets,
  command: [embed, 'ASSETS', '@INPUT@'])

sources = files(
  'mcp/cover_tools.c', 'mcp/mcp.c', 'mcp/tools.c',

  'server/assets.c', 'server/cache.c', 'server/channel.c', 'server/exchange.c', 'server/guard.c',
  'server/http.c', 'server/job.c', 'server/job_data.c', 'server/job_diagnose.c',
  'server/job_main.c', 'server/job_query.c', 'server/listener.c', 'server/pool.c',
  'server/refusal.c', 'server/relay.c', 'server/routes.c', 'server/server.c',
  'server/engines.c', 'server/job_engine.c', 'server/engine_cache.c',
  'server/job_diff.c', 'server/job_gen.c', 'server/job_reply.c', 'server/job_words.c',

  'server/job_course.c', 'server/job_file.c', 'server/job_preview.c',

  'cli/assist/eval_command.c', 'cli/assist/mcp_command.c', 'cli/assist/model_command.c',
  'cli/batch_command.c', 'cli/check_command.c', 'cli/command.c', 'cli/cover/cover_command.c',
  'cli/cover/cover_options.c', 'cli/cover/round_options.c', 'cli/cover/score_command.c',
  'cli/cover/show_outcome.c', 'cli/cover/show_targets.c',
  'cli/diagnose/card.c', 'cli/diagnose/chat.c',
  'cli/diagnose/grade_command.c', 'cli/diagnose/show_grades.c',
  'cli/diagnose/diagnose_command.c', 'cli/diagnose/event_printer.c',
  'cli/diagnose/explain_command.c', 'cli/diagnose/show_trace.c', 'cli/diff_command.c',
  'cli/each.c', 'cli/gen_command.c', 'cli/gen_folder.c', 'cli/hunt_command.c', 'cli/input.c',
  'cli/options.c', 'cli/review/for_people.c', 'cli/review/for_tools.c',
  'cli/review/gate.c', 'cli/review/remarks.c', 'cli/review/review_command.c', 'cli/scope.c',
  'cli/serve_command.c', 'cli/show.c', 'cli/show_diff.c', 'cli/suite_writer.c',
)

app = declare_dependency(
  dependencies: [project, pgcover],
  link_with: static_library('app', sources, assets,
    dependencies: [project, pgcover, microhttpd_header]))

# main is not in the library, so that tests can link that.
sqlattest = executable('sqlattest', 'cli/main.c', dependencies: app, install: true)
