tests += {
  'llm/client': {'runs': ['chat_server'], 'paths': {'STREAMS': 'streams.json'}},
  'llm/parsers': {},
  'llm/settings': {},
}
