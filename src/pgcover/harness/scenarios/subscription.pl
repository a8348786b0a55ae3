# A subscriber copies the tables, and then applies each kind of change.
# Concerns: worker tablesync launcher origin subscription apply pgoutput replication logicalrep

my ($publisher, $subscriber) = map { PostgreSQL::Test::Cluster->new($_) } qw(publisher subscriber);
foreach my $node ($publisher, $subscriber)
{
	$node->init(allows_streaming => 'logical');
	$node->start;
	$node->safe_psql('postgres', q(
		CREATE TABLE keyed (id int PRIMARY KEY, note text);
		CREATE TABLE keyless (id int, note text);
		ALTER TABLE keyless REPLICA IDENTITY FULL;));
}
$publisher->safe_psql('postgres', "INSERT INTO keyed VALUES (0, 'copied'); CREATE PUBLICATION pub FOR ALL TABLES");
my $source = $publisher->connstr . ' dbname=postgres';
$subscriber->safe_psql('postgres', "CREATE SUBSCRIPTION sub CONNECTION '$source' PUBLICATION pub");
ok($subscriber->poll_query_until('postgres', "SELECT bool_and(srsubstate IN ('s', 'r')) FROM pg_subscription_rel"),
	'the tables are copied');

$publisher->safe_psql('postgres', qq(
	TRUNCATE $_;
	INSERT INTO $_ VALUES (1, 'new'), (2, 'new');
	UPDATE $_ SET id = 3 WHERE id = 1;
	DELETE FROM $_ WHERE id = 2;)) foreach qw(keyed keyless);
$publisher->wait_for_catchup('sub', 'replay', $publisher->lsn('flush'));
is($subscriber->safe_psql('postgres', $contents), $publisher->safe_psql('postgres', $contents),
	'the subscriber has the same data');
$subscriber->safe_psql('postgres', 'DROP SUBSCRIPTION sub');
$subscriber->stop;
$publisher->stop;
