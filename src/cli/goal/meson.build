cli_sources += files('show_trace.c')
