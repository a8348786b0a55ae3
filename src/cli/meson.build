# All but main, so that tests can link it.
cli_uses = [witness, batch, check, diagnose, mcp, grade, cover, server]
cli = declare_dependency(
  dependencies: cli_uses,
  link_with: static_library('cli',
    'batch_command.c', 'check_command.c', 'command.c', 'diff_command.c', 'gen_command.c',
    'hunt_command.c', 'logic_test.c', 'options.c', 'scope.c', 'serve_command.c', 'show.c',
    'suite_writer.c',
    'assist/eval_command.c', 'assist/mcp_command.c', 'assist/model_command.c',
    'cover/cover_command.c', 'cover/cover_options.c', 'cover/round_options.c',
    'cover/score_command.c', 'cover/show_targets.c',
    'diagnose/card.c', 'diagnose/chat.c', 'diagnose/diagnose_command.c',
    'diagnose/explain_command.c', 'diagnose/narrator.c', 'diagnose/show_trace.c',
    dependencies: cli_uses))

sqlattest = executable('sqlattest', 'main.c', dependencies: cli, install: true)
