# A user who logs in without privileges can work, and gains none.
# Concerns: postinit miscinit auth role session authorization acl permission connection limit
# Concerns: superuser superuser_arg GetAuthenticatedUserId GetSessionUserId

my $node = PostgreSQL::Test::Cluster->new('node');
$node->init;
$node->start;
$node->safe_psql('postgres', q(
	CREATE ROLE regress_user LOGIN CONNECTION LIMIT 5;
	CREATE ROLE regress_other;
	CREATE DATABASE own OWNER regress_user CONNECTION LIMIT 5;));
my @as_user = (extra_params => [ '-U', 'regress_user' ]);
$node->psql('own', $workload, on_error_stop => 0, @as_user);
is($node->safe_psql('own', "SELECT tableowner FROM pg_tables WHERE tablename = 'sample'"),
	'regress_user', 'the user owns the table');

foreach my $setting (qw(role session_authorization))
{
	my (undef, undef, $errors) = $node->psql('own', qq(
		ALTER ROLE regress_user SET $setting = regress_other;
		ALTER ROLE regress_user RESET ALL;
		SET $setting = regress_other;), on_error_stop => 0, @as_user);
	like($errors, qr/ERROR: +permission denied/, "$setting cannot be changed");
}
$node->stop;
