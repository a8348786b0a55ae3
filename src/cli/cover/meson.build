cli_sources += files('cover_command.c', 'cover_options.c')
