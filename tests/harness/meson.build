foreach name : ['script', 'spec']
  test('harness-' + name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: harness),
    protocol: 'tap')
endforeach
