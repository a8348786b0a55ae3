cli_sources += files('round_options.c', 'score_command.c')
