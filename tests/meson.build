add_test_setup('default',
  is_default: true,
  # Sanitizers slow every test, and a busy machine must not fail one.
  timeout_multiplier: 10,
  env: {
    'G_SLICE': 'always-malloc',
    'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
  })

subdir('support')

# Each folder here holds the tests of the source folder of the same name.
subdir('base')
subdir('value')
subdir('engine')
subdir('function')
subdir('eval')
subdir('sql')
subdir('plan')
subdir('invent')
subdir('property')
subdir('solve')
subdir('witness')
subdir('cli')
subdir('batch')
subdir('check')
subdir('data')
subdir('knowledge')
subdir('trace')
subdir('inquiry')
subdir('repair')
subdir('rules')
subdir('goal')
subdir('diagnose')
subdir('model')
subdir('agent')
subdir('mcp')
subdir('grade')
subdir('psql')
subdir('patch')
subdir('counters')
subdir('cluster')
subdir('score')
subdir('report')
subdir('prompt')
subdir('mine')
subdir('harness')
subdir('cover')
subdir('server')
subdir('web')
subdir('packaging')
subdir('fuzz')
subdir('docs')
