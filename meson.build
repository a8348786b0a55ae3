project('sqlattest', 'c',
  version: '0.1.0',
  meson_version: '>=0.61',
  default_options: ['c_std=gnu17', 'warning_level=2', 'buildtype=release'])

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

# What the program carries inside it.
subdir('web')

# A folder uses only the folders before it; scripts/lint reads the order from here.
subdir('src/base')
subdir('src/sql')
subdir('src/value')
subdir('src/function')
subdir('src/plan')
subdir('src/eval')
subdir('src/solve')
subdir('src/search')
subdir('src/invent')
subdir('src/engine')
subdir('src/witness')
subdir('src/check')
subdir('src/batch')
subdir('src/data')
subdir('src/knowledge')
subdir('src/trace')
subdir('src/inquiry')
subdir('src/repair')
subdir('src/rules')
subdir('src/goal')
subdir('src/diagnose')
subdir('src/model')
subdir('src/agent')
subdir('src/mcp')
subdir('src/grade')
subdir('src/psql')
subdir('src/patch')
subdir('src/counters')
subdir('src/cluster')
subdir('src/score')
subdir('src/report')
subdir('src/prompt')
subdir('src/lab')
subdir('src/mine')
subdir('src/mutate')
subdir('src/harness')
subdir('src/cover')
subdir('src/server')
subdir('src/cli')

subdir('packaging')
if get_option('tests')
  subdir('tests')
  subdir('bench')
endif
