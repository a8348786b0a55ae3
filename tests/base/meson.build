tests += {
  'base/output': {'link_args': ['-Wl,--wrap=access', '-Wl,--defsym=__wrap_access=access_in_test']},
  'base/process': {},
  'base/progress': {},
  'base/workers': {},
}
