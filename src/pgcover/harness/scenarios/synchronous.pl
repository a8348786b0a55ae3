# A synchronous standby that streams from a slot has each commit when it returns.
# Concerns: syncrep slot slotfuncs walsender walreceiver feedback standby xlog checkpoint

my $primary = PostgreSQL::Test::Cluster->new('primary');
$primary->init(allows_streaming => 1);
$primary->append_conf('postgresql.conf', 'max_slot_wal_keep_size = 64MB');
$primary->start;
$primary->safe_psql('postgres', "SELECT pg_create_physical_replication_slot('slot', true)");
$primary->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($primary, 'base', has_streaming => 1);
$standby->append_conf('postgresql.conf', "primary_slot_name = slot\nhot_standby_feedback = on");
$standby->start;

$primary->append_conf('postgresql.conf', "synchronous_standby_names = '*'\nsynchronous_commit = remote_apply");
$primary->reload;
ok($primary->poll_query_until('postgres', "SELECT sync_state = 'sync' FROM pg_stat_replication"),
	'the standby becomes synchronous');
$primary->psql('postgres', $workload, on_error_stop => 0);
is($standby->safe_psql('postgres', $contents), $primary->safe_psql('postgres', $contents),
	'the standby has the same data');
is($primary->safe_psql('postgres', 'CHECKPOINT; SELECT wal_status FROM pg_replication_slots'),
	'reserved', 'the slot keeps its WAL');
$primary->stop;
$standby->stop;
