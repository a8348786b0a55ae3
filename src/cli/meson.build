sqlattest = executable('sqlattest',
  'command.c', 'diff_command.c', 'gen_command.c', 'logic_test.c', 'main.c', 'scope.c', 'suite_writer.c', 'show.c',
  'batch_command.c', 'check_command.c', 'hunt_command.c',
  dependencies: [witness, batch, check],
  install: true)
