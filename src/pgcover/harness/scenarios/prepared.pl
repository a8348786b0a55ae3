# Prepared transactions outlive a restart and a crash.
# Concerns: twophase prepare gxact lock predicate multixact subtrans recover

my $node = PostgreSQL::Test::Cluster->new('node');
$node->init;
$node->append_conf('postgresql.conf', 'max_prepared_transactions = 2');
$node->start;
$node->psql('postgres', "BEGIN ISOLATION LEVEL SERIALIZABLE;\n$workload PREPARE TRANSACTION 'kept';",
	on_error_stop => 0, extra_params => [ '-v', 'ON_ERROR_ROLLBACK=on' ]);
$node->restart;
$node->safe_psql('postgres', "BEGIN; CREATE TABLE undone (); PREPARE TRANSACTION 'undone'");
$node->stop('immediate');
$node->start;

$node->safe_psql('postgres', "COMMIT PREPARED 'kept'; ROLLBACK PREPARED 'undone'");
is($node->safe_psql('postgres', "SELECT relname FROM pg_class WHERE relname IN ('sample', 'undone')"),
	'sample', 'only the committed table is there');
$node->stop;
