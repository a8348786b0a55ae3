foreach name : ['csv', 'open', 'run']
  test('data-' + name,
    executable('test_' + name, 'test_' + name + '.c', 'sample.c', dependencies: [data, test_support]),
    protocol: 'tap')
endforeach
