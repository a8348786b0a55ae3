test('mine/lineage', executable('test_lineage', 'test_lineage.c', dependencies: mine), protocol: 'tap')
