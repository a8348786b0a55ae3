cli_sources += files('card.c', 'diagnose_command.c')
