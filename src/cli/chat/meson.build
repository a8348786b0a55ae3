cli_sources += files('chat.c', 'narrator.c')
