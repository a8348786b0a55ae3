foreach name : ['encoding', 'terms']
  test('solve/' + name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: [witness, invent]),
    protocol: 'tap',
    timeout: 120)
endforeach
