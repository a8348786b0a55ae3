sqlattest = executable('sqlattest',
  'command.c', 'diff_command.c', 'main.c', 'show.c',
  dependencies: witness,
  install: true)
