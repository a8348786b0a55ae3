test('report',
  executable('test_report', 'test_report.c',
    c_args: '-DFIXTURE="@0@"'.format(meson.current_source_dir() / 'version-1.json'),
    dependencies: [cli, patch_folder]),
  protocol: 'tap')
