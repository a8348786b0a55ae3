# Autovacuum comes to a table that has changed.
# Concerns: autovacuum launcher worker vacuum analyze IsAutoVacuumWorkerProcess

my $node = PostgreSQL::Test::Cluster->new('node');
$node->init;
$node->append_conf('postgresql.conf', "autovacuum_naptime = 1\nlog_autovacuum_min_duration = 0");
$node->start;
$node->psql('postgres', $workload, on_error_stop => 0);
$node->safe_psql('postgres', q(
	CREATE TABLE busy AS SELECT generate_series(1, 500) AS id;
	CREATE INDEX ON busy USING brin (id) WITH (autosummarize, pages_per_range = 1);
	UPDATE busy SET id = -id;));

ok($node->poll_query_until('postgres', "SELECT autoanalyze_count > 0 FROM pg_stat_user_tables WHERE relname = 'busy'"),
	'the table is analyzed');
ok($node->poll_query_until('postgres', "SELECT count(*) = 0 FROM pg_stat_activity WHERE backend_type = 'autovacuum worker'"),
	'the worker ends');
$node->stop;
