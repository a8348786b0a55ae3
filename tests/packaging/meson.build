test('packaging', find_program('python3'),
  args: files('test_install.py'),
  env: {'BUILD': meson.project_build_root(), 'PYTHONPATH': python_support},
  depends: [sqlattest, man_page, notices],
  protocol: 'tap',
  timeout: 60)
