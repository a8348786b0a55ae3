cli_sources = files(
  'batch_command.c', 'check_command.c', 'command.c', 'diff_command.c', 'gen_command.c',
  'hunt_command.c', 'logic_test.c', 'main.c', 'scope.c', 'show.c', 'suite_writer.c')
subdir('diagnose')
subdir('explain')
subdir('serve')
subdir('assist')
subdir('cover')
subdir('score')
subdir('goal')
subdir('chat')
subdir('targets')

sqlattest = executable('sqlattest', cli_sources,
  dependencies: [witness, batch, check, diagnose, mcp, grade, cover, server],
  install: true)
