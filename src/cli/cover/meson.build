cli_sources += files('cover_command.c')
