# Logical decoding gives the changes, also of a transaction that is open while others commit.
# Concerns: logical decode reorderbuffer snapbuild slot slotfuncs logicalfuncs invalidation
# Concerns: XLogLogicalInfoActive RelationIsLogicallyLogged

my $node = PostgreSQL::Test::Cluster->new('node');
$node->init(allows_streaming => 'logical');
$node->append_conf('postgresql.conf', "max_prepared_transactions = 1\nlogical_decoding_work_mem = 64kB");
$node->start;
$node->safe_psql('postgres', q(
	CREATE TABLE slow (id int);
	SELECT pg_create_logical_replication_slot('reader', 'test_decoding');
	SELECT pg_create_logical_replication_slot('skipper', 'test_decoding');
	BEGIN; INSERT INTO slow VALUES (1); PREPARE TRANSACTION 'slow';));
$node->psql('postgres', $workload, on_error_stop => 0);
$node->safe_psql('postgres', "COMMIT PREPARED 'slow'; CHECKPOINT; INSERT INTO slow VALUES (2)");

like($node->safe_psql('postgres', "SELECT data FROM pg_logical_slot_get_changes('reader', NULL, NULL)"),
	qr/sample: INSERT.*slow: INSERT: id\[integer\]:1/s, 'changes come in the order of commit');
$node->safe_psql('postgres', "SELECT pg_replication_slot_advance('skipper', pg_current_wal_lsn())");
$node->restart;
is($node->safe_psql('postgres', "SELECT count(*) FROM pg_logical_slot_get_changes('reader', NULL, NULL) WHERE data ~ 'sample'"),
	'0', 'they come only once');
$node->stop;
