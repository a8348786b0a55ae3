# The clients are loaded when an address calls for them, so only their headers are needed here.
client_headers = []
foreach name : ['libpq', 'libmariadb', 'odbc']
  client = dependency(name, include_type: 'system')
  client_headers += client.partial_dependency(compile_args: true, includes: true)
endforeach

scripts = custom_target(output: 'throwaway_scripts.c', depfile: 'throwaway_scripts.d',
  command: [embed_folders, 'THROWAWAY_SCRIPTS', meson.current_source_dir() / 'throwaway/scripts'])

sources = files(
  'collector.c',

  'sqlite/api.c', 'sqlite/clock.c', 'sqlite/cursor.c', 'sqlite/errors.c', 'sqlite/file.c', 'sqlite/quota.c',
  'sqlite/sandbox.c', 'sqlite/text.c',

  'drivers/account.c', 'drivers/address.c', 'drivers/cell.c', 'drivers/child.c',
  'drivers/child_main.c', 'drivers/driver.c', 'drivers/engine.c', 'drivers/hsqldb.c',
  'drivers/lease.c', 'drivers/mysql.c', 'drivers/mysql_address.c', 'drivers/odbc.c',
  'drivers/postgres.c', 'drivers/pq.c', 'drivers/server.c', 'drivers/sqlite.c', 'drivers/wire.c',

  'throwaway/installation.c', 'throwaway/leftovers.c', 'throwaway/throwaway.c',

  'schemas/apply.c', 'schemas/clock.c', 'schemas/dump_mysql.c',
  'schemas/dump_postgres.c', 'schemas/markers.c', 'schemas/migrations.c', 'schemas/reading.c',
  'schemas/rewrite.c', 'schemas/splitter.c', 'schemas/sqldelight.c',

  'staging/stage.c', 'staging/stage_ddl.c', 'staging/stage_text.c', 'staging/values.c',
  'staging/whole.c', 'staging/whole_migration.c', 'staging/whole_prepare.c',
  'staging/writing.c',
)

engine = declare_dependency(
  dependencies: [sql, sqlite],
  link_with: static_library('engine', sources, scripts,
    dependencies: [sql, sqlite, client_headers]))
