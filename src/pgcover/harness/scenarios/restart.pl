# A clean restart keeps the data.
# Concerns: postmaster checkpointer shutdown startup guc slru pgstat elog syslogger shmem

my $node = PostgreSQL::Test::Cluster->new('node');
$node->init;
$node->append_conf('postgresql.conf', $settings);
$node->start;
$node->psql('postgres', $workload, on_error_stop => 0);
my $before = $node->safe_psql('postgres', $contents);

$node->reload;
$node->restart;
is($node->safe_psql('postgres', $contents), $before, 'data survives a restart');
$node->stop;
