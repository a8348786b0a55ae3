test('docs', find_program('python3'),
  args: files('test_docs.py'),
  env: {'SQLATTEST': sqlattest.full_path(), 'PYTHONPATH': python_support},
  depends: sqlattest,
  protocol: 'tap',
  timeout: 60)
