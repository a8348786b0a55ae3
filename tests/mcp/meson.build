test('mcp', find_program('run'),
  env: {'SQLATTEST': sqlattest.full_path()},
  depends: sqlattest,
  timeout: 60)
