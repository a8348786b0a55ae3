# Recovery from a backup and the archive stops at the target.
# Concerns: xlog xlogarchive pgarch archive recovery restore timeline basebackup redo startup

my $primary = PostgreSQL::Test::Cluster->new('primary');
$primary->init(allows_streaming => 1, has_archiving => 1);
$primary->start;
$primary->backup('base');
$primary->psql('postgres', $workload, on_error_stop => 0);
my $at_target = $primary->safe_psql('postgres', $contents);
$primary->safe_psql('postgres', "SELECT pg_create_restore_point('target'); CREATE TABLE too_late ()");
$primary->stop;

my $copy = PostgreSQL::Test::Cluster->new('copy');
$copy->init_from_backup($primary, 'base', has_restoring => 1, standby => 0);
$copy->append_conf('postgresql.conf', "recovery_target_name = 'target'\nrecovery_target_action = promote");
$copy->start;
ok($copy->poll_query_until('postgres', 'SELECT NOT pg_is_in_recovery()'), 'recovery ends');
is($copy->safe_psql('postgres', $contents), $at_target, 'data is as at the target');
$copy->stop;
