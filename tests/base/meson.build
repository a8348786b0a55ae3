foreach name : ['progress', 'workers']
  test('base-' + name, executable('test_' + name, 'test_' + name + '.c', dependencies: base),
    protocol: 'tap')
endforeach
test('base/process', executable('test_process', 'test_process.c', dependencies: base), protocol: 'tap')
