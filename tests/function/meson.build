terms = static_library('function_terms', 'grid.c', 'term.c', dependencies: [function, test_support])

test('function-model',
  executable('test_function', 'test_function.c',
    link_with: terms,
    dependencies: [function, test_support]),
  protocol: 'tap')

test('function-engines',
  executable('test_engines', 'test_engines.c',
    link_with: terms,
    dependencies: [function, engine, test_support]),
  protocol: 'tap')
