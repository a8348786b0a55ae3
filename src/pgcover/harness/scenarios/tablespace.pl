# Tables, indexes and a database move to a tablespace and back, and a crash loses nothing.
# Concerns: tablespace tblspc copydir movedb dbase dbcommands storage MyDatabaseTableSpace

my $node = PostgreSQL::Test::Cluster->new('node');
$node->init(allows_streaming => 1);
$node->start;
my $folder = PostgreSQL::Test::Utils::tempdir();
$node->safe_psql('postgres', "CREATE TABLESPACE space LOCATION '$folder'; CREATE DATABASE moved");
$node->psql('moved', $workload, on_error_stop => 0);
my $before = $node->safe_psql('moved', $contents);

$node->safe_psql('moved', q(
	ALTER TABLE ALL IN TABLESPACE pg_default SET TABLESPACE space;
	ALTER INDEX ALL IN TABLESPACE pg_default SET TABLESPACE space;));
$node->stop('immediate');
$node->start;
$node->safe_psql('moved', q(
	ALTER TABLE ALL IN TABLESPACE space SET TABLESPACE pg_default;
	ALTER INDEX ALL IN TABLESPACE space SET TABLESPACE pg_default;));
$node->safe_psql('postgres', 'ALTER DATABASE moved SET TABLESPACE space');
is($node->safe_psql('moved', $contents), $before, 'the data is the same');
$node->safe_psql('postgres', 'DROP DATABASE moved; DROP TABLESPACE space');
$node->stop;
