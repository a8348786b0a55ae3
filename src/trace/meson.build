trace = declare_dependency(
  dependencies: data,
  link_with: static_library('trace',
    'fan_out.c', 'illustrate.c', 'outline.c', 'parts.c', 'steps.c', 'trace.c', 'why_not.c',
    dependencies: data))
