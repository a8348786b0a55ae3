answers = []
foreach minor : ['9', '13']
  answers += custom_target(input: 'answer.c', output: 'libanswer.so.4.' + minor,
    command: [cc.cmd_array(), '-shared', '-fPIC', '-DANSWER=' + minor, '@INPUT@', '-o', '@OUTPUT@'])
endforeach

tests += {
  'base/jail': {'needs': ['bubblewrap']},
  'base/json': {},
  'base/library': {'runs': ['answers'], 'env': {'LD_LIBRARY_PATH': meson.current_build_dir()}},
  'base/memory': {},
  'base/output': {'link_args': ['-Wl,--wrap=access', '-Wl,--defsym=__wrap_access=access_in_test']},
  'base/process': {},
  'base/progress': {},
  'base/workers': {},
}
