cli_sources += files('explain_command.c')
