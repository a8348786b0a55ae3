foreach name : ['build', 'mirror']
  test('cluster/' + name, executable('test_' + name, 'test_' + name + '.c', dependencies: cluster),
    protocol: 'tap')
endforeach
