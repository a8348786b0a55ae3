# With checksums on, pages that were written out can be read and backed up.
# Concerns: checksum bufpage bufmgr hint basebackup DataChecksumsEnabled XLogHintBitIsNeeded

my $node = PostgreSQL::Test::Cluster->new('node');
$node->init(allows_streaming => 1, extra => ['--data-checksums']);
$node->start;
$node->psql('postgres', $workload, on_error_stop => 0);
my $before = $node->safe_psql('postgres', $contents);

$node->restart;
$node->backup('base');
is($node->safe_psql('postgres', $contents), $before, 'the data reads the same');
$node->stop;
command_ok([ 'pg_checksums', '--check', '-D', $node->data_dir ], 'all checksums are right');
