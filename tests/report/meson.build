test('report',
  executable('test_report', 'test_report.c',
    files('../../src/cli/show.c', '../../src/cli/targets/show_targets.c'),
    c_args: '-DFIXTURE="@0@"'.format(meson.current_source_dir() / 'version-1.json'),
    dependencies: [report, witness, patch_folder]),
  protocol: 'tap')
