test_includes = include_directories('..')
test_support = declare_dependency(
  include_directories: test_includes,
  dependencies: common,
  link_with: static_library('test_support', 'server.c',
    c_args: '-DWITH_SERVER="@0@"'.format(meson.project_source_root() / 'scripts/with-server'),
    include_directories: test_includes,
    dependencies: common))

test('support-server', executable('test_server', 'test_server.c', dependencies: test_support),
  protocol: 'tap')

python_support = meson.current_source_dir()
