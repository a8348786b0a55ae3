cli_sources += files('show_targets.c')
