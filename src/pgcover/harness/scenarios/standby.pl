# A standby follows its primary, refuses to write, and can take over.
# Concerns: xlog redo replay standby walsender walreceiver procarray restartpoint promote timeline
# Concerns: RecoveryInProgress InHotStandby PreventCommandDuringRecovery

my $primary = PostgreSQL::Test::Cluster->new('primary');
$primary->init(allows_streaming => 1);
$primary->append_conf('postgresql.conf', $settings);
$primary->start;
$primary->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($primary, 'base', has_streaming => 1);
$standby->start;

$primary->psql('postgres', $workload, on_error_stop => 0);
$primary->safe_psql('postgres', 'SELECT pg_switch_wal(); CHECKPOINT');
$primary->wait_for_catchup($standby, 'replay', $primary->lsn('flush'));
my $expected = $primary->safe_psql('postgres', $contents);
$standby->psql('postgres', $workload, on_error_stop => 0);
$standby->safe_psql('postgres', 'CHECKPOINT');
is($standby->safe_psql('postgres', $contents), $expected, 'the standby has the same data');

$primary->stop;
$standby->promote;
is($standby->safe_psql('postgres', $contents), $expected, 'promotion keeps it');
$standby->stop;
