cli_sources += files('serve_command.c')
