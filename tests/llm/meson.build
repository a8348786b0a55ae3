tests += {
  'llm/client': {
    'runs': ['chat_server'], 'paths': {'STREAMS': 'streams.json', 'PROVIDERS': 'providers.json'},
  },
  'llm/parsers': {},
  'llm/settings': {},
}
