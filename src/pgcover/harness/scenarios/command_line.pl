# The server answers questions on its command line, and refuses what makes no sense.
# Concerns: main postmaster help usage stderr lockfile datadir config

my $node = PostgreSQL::Test::Cluster->new('node');
$node->init;
my @server = ('postgres', '-D', $node->data_dir);
command_like([ 'postgres', '--help' ], qr/Usage/, 'help');
command_like([ 'postgres', '--describe-config' ], qr/work_mem/, 'the list of settings');
command_like([ @server, '-C', 'wal_level' ], qr/minimal/, 'one setting');
command_fails([ @server, 'stray' ], 'a stray argument');
command_fails([ 'postgres', '-D', $node->data_dir . '/missing' ], 'a missing folder');
$node->start;
command_fails(\@server, 'a second server');
$node->stop;
