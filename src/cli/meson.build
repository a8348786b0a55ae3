sqlattest = executable('sqlattest',
  'command.c', 'diff_command.c', 'gen_command.c', 'main.c', 'scope.c', 'suite_writer.c', 'show.c',
  dependencies: witness,
  install: true)
