cli_sources += files('mcp_command.c', 'model_command.c', 'eval_command.c')
