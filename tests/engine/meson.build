# It is loaded into a linker namespace that has no sanitizer runtime.
faulty_sqlite = shared_library('faulty_sqlite', 'faulty_sqlite.c',
  c_args: '-fno-sanitize=all',
  link_args: '-fno-sanitize=all',
  dependencies: [sqlite, cc.find_library('dl')],
  override_options: ['b_lto=false'])

contract = static_library('engine_contract', 'contract.c', 'expect.c',
  dependencies: [engine, test_support])

foreach name : ['address', 'child', 'embedded', 'hsqldb', 'mariadb', 'odbc', 'postgres']
  test('engine-' + name,
    executable('test_' + name, 'test_' + name + '.c',
      c_args: '-DFAULTY_SQLITE="@0@"'.format(faulty_sqlite.full_path()),
      link_with: contract,
      dependencies: [engine, test_support]),
    depends: faulty_sqlite,
    protocol: 'tap')
endforeach

# The optimised program is linked so, which changes how the code that runs before main is called.
test('engine-child-lto',
  executable('test_child_lto', 'test_child.c', '../../src/engine/allowance.c',
    '../../src/engine/child_main.c',
    c_args: ['-flto', '-O2', '-DFAULTY_SQLITE="@0@"'.format(faulty_sqlite.full_path())],
    link_args: ['-flto', '-O2'],
    link_with: contract,
    dependencies: [engine, test_support]),
  depends: faulty_sqlite,
  protocol: 'tap')
