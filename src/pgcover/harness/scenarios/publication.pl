# The protocol of logical replication can be read through SQL.
# Concerns: pgoutput proto publication logical logicalrep relation

my $node = PostgreSQL::Test::Cluster->new('node');
$node->init(allows_streaming => 'logical');
$node->start;
$node->safe_psql('postgres', q(
	CREATE PUBLICATION everything FOR ALL TABLES;
	SELECT pg_create_logical_replication_slot('slot', 'pgoutput');));
$node->psql('postgres', $workload, on_error_stop => 0);

my $inserts = q(SELECT count(*) > 0 FROM pg_logical_slot_peek_binary_changes('slot', NULL, NULL,
	'proto_version', '1', 'publication_names', 'everything') WHERE get_byte(data, 0) = ascii('I'););
is($node->safe_psql('postgres', $inserts x 2), "t\nt", 'inserts are sent, twice in one session');
$node->stop;
