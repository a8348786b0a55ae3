# What a single-user backend does is there when the server starts.
# Concerns: standalone postgres interactive main IsUnderPostmaster IsPostmasterEnvironment

my $node = PostgreSQL::Test::Cluster->new('node');
$node->init(allows_streaming => 'logical');
my $commands = "SELECT pg_create_physical_replication_slot('slot', true);\n$workload"
  . "SELECT pg_replication_slot_advance('slot', pg_current_wal_lsn());\n"
  . "SELECT pg_drop_replication_slot('slot');\n";
$commands =~ s/;\n/;\n\n/g;
ok(IPC::Run::run([ 'postgres', '--single', '-j', '-D', $node->data_dir, 'postgres' ], '<', \$commands),
	'the backend ends well');

$node->start;
is($node->safe_psql('postgres', "SELECT to_regclass('sample')"), 'sample', 'the table is there');
$node->stop;
