project('sqlattest', 'c',
  version: '0.1.0',
  meson_version: '>=0.61',
  default_options: ['c_std=gnu17', 'warning_level=2', 'buildtype=release'])

fs = import('fs')
cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DSQLATTEST_VERSION="@0@"'.format(meson.project_version()),
  # The evaluator must round each step as an engine does.
  '-ffp-contract=off',
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla', '-Wformat=2',
  '-Wno-missing-field-initializers',
  language: 'c')

glib = dependency('glib-2.0', include_type: 'system')
jansson = dependency('jansson', include_type: 'system')
sqlite = dependency('sqlite3', include_type: 'system')
common = declare_dependency(
  include_directories: include_directories('src'),
  dependencies: [glib, jansson, dependency('threads'), cc.find_library('m'), cc.find_library('dl')])

# docs/architecture.md says what each part may use. Within a part, a folder uses only those that
# its meson.build names before it.
parts = ['base', 'sql', 'engine', 'reason', 'llm', 'diagnose', 'project', 'pgcover', 'app']
built_parts = []
foreach part : parts
  built_parts += part
  if part == 'app'
    subdir('web') # which the program carries inside it
  endif
  subdir('src' / part)
  if part == get_option('last_part')
    break
  endif
endforeach

if 'app' in built_parts
  subdir('packaging')
  subdir('bench')
endif
if get_option('tests')
  subdir('tests')
endif
