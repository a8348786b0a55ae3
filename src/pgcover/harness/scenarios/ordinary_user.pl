# A user who logs in without privileges can work, and owns what it makes.
# Concerns: auth role acl permission owner superuser

my $node = PostgreSQL::Test::Cluster->new('node');
$node->init;
$node->start;
$node->safe_psql('postgres', q(
	CREATE ROLE regress_user LOGIN;
	CREATE DATABASE own OWNER regress_user;));
$node->psql('own', $workload, on_error_stop => 0, extra_params => [ '-U', 'regress_user' ]);
is($node->safe_psql('own', "SELECT tableowner FROM pg_tables WHERE tablename = 'sample'"),
	'regress_user', 'the user owns the table');
$node->stop;
