# A cascading standby follows its source onto a new timeline.
# Concerns: xlog timeline history walsender walreceiver cascading promote archive standby

my $primary = PostgreSQL::Test::Cluster->new('primary');
$primary->init(allows_streaming => 1, has_archiving => 1);
$primary->start;
$primary->safe_psql('postgres', 'CREATE TABLE sample AS SELECT 1 AS id');
$primary->backup('base');
my $middle = PostgreSQL::Test::Cluster->new('middle');
$middle->init_from_backup($primary, 'base', has_streaming => 1);
$middle->start;
$middle->backup('base');
my $leaf = PostgreSQL::Test::Cluster->new('leaf');
$leaf->init_from_backup($middle, 'base', has_streaming => 1);
$leaf->start;

$primary->stop;
$middle->promote;
$middle->safe_psql('postgres', 'INSERT INTO sample VALUES (2)');
ok($leaf->poll_query_until('postgres', 'SELECT count(*) = 2 FROM sample'), 'the new row arrives');
$middle->stop;
$leaf->stop;
