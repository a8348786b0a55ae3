agent = declare_dependency(
  dependencies: [diagnose, model],
  link_with: static_library('agent',
    'agent.c', 'audit.c', 'brief.c', 'calls.c', 'card.c', 'events.c', 'fit.c', 'opinion.c',
    'support.c', 'talk.c', 'tools.c',
    dependencies: [diagnose, model]))
