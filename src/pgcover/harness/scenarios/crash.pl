# Recovery after a crash restores the data.
# Concerns: xlog xlogreader redo replay startup recovery reinit unlogged smgr storage InRecovery

my $node = PostgreSQL::Test::Cluster->new('node');
$node->init(allows_streaming => 1);
$node->append_conf('postgresql.conf', $settings);
$node->start;
$node->psql('postgres', $workload, on_error_stop => 0);
my $before = $node->safe_psql('postgres', $contents);

$node->stop('immediate');
$node->start;
is($node->safe_psql('postgres', $contents), $before, 'data survives a crash');
$node->stop;
