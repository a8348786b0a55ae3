# The clients are loaded when an address calls for them, so only their headers are needed here.
client_headers = []
foreach name : ['libpq', 'libmariadb', 'odbc']
  client = dependency(name, include_type: 'system')
  client_headers += client.partial_dependency(compile_args: true, includes: true)
endforeach

engine = declare_dependency(
  dependencies: [value, sqlite],
  link_with: static_library('engine',
    'address.c', 'allowance.c', 'cell.c', 'child.c', 'child_main.c', 'collector.c', 'driver.c',
    'engine.c', 'hsqldb.c', 'lease.c', 'mysql.c', 'odbc.c', 'postgres.c', 'pq.c', 'server.c',
    'sqlite.c', 'sqlite_api.c', 'sqlite_file.c', 'watchdog.c', 'wire.c',
    dependencies: [value, sqlite, client_headers]))
