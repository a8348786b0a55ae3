foreach name : ['calendar', 'result', 'type', 'value']
  test('value-' + name, executable('test_' + name, 'test_' + name + '.c', dependencies: value),
    protocol: 'tap')
endforeach
