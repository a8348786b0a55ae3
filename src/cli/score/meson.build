cli_sources += files('score_command.c')
