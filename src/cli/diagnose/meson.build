cli_sources += files('diagnose_command.c')
