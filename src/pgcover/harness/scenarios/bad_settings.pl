# Invalid settings are refused by ALTER SYSTEM, at a reload and at start-up.
# Concerns: guc check config option validate

my $node = PostgreSQL::Test::Cluster->new('node');
$node->init;
$node->start;
isnt($node->psql('postgres', "ALTER SYSTEM SET $_"), 0, "refused: $_") foreach split /\n/, $settings;

$node->append_conf('postgresql.conf', $settings);
$node->reload;
is($node->safe_psql('postgres', 'SELECT count(error) > 0 FROM pg_file_settings'), 't', 'the file is reported');
$node->stop;
ok(!$node->start(fail_ok => 1), 'the server does not start');
