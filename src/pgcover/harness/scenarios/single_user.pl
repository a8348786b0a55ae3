# What a single-user backend does is there when the server starts.
# Concerns: standalone postgres interactive main IsUnderPostmaster IsPostmasterEnvironment

my $node = PostgreSQL::Test::Cluster->new('node');
$node->init;
(my $commands = $workload) =~ s/;\n/;\n\n/g;
ok(IPC::Run::run([ 'postgres', '--single', '-j', '-D', $node->data_dir, 'postgres' ], '<', \$commands),
	'the backend ends well');

$node->start;
is($node->safe_psql('postgres', "SELECT to_regclass('sample')"), 'sample', 'the table is there');
$node->stop;
