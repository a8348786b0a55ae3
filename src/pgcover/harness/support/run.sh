#!/bin/sh
# Runs the test in the jail's home. Usage: run.sh spec|script quick|faithful
# All else is made in /tmp, which is in memory and ends with the jail.
set -eu
tree=/opt/source
export LD_PRELOAD="$HOME/at_exit.so"
mkdir /tmp/test
cd /tmp/test

as_a_developer() {
    unset LC_MESSAGES PGHOST PGUSER PGAPPNAME PGTZ PGDATESTYLE PGOPTIONS
    export LC_ALL=C.UTF-8
}

spec_quick() {
    cp -a /opt/seed data
    cat "$HOME/settings" >>data/postgresql.conf
    export PGHOST=/tmp
    postgres -D data -k /tmp >log 2>&1 &
    server=$!
    until grep -qs ^ready data/postmaster.pid; do
        kill -0 $server
        sleep 0.01
    done
    $tree/src/test/isolation/isolationtester dbname=regression <"$HOME/test"
    kill -INT $server
    wait $server
}

# The superuser, the encoding and the test's name all differ from those of a quick run.
spec_faithful() {
    as_a_developer
    mkdir specs expected
    cp "$HOME/test" specs/trial.spec
    cp "$HOME/expected" expected/trial.out
    $tree/src/test/isolation/pg_isolation_regress --bindir=/opt/postgres/bin --inputdir=. \
        --outputdir=. --temp-instance=instance --temp-config="$HOME/settings" trial
}

script_faithful() {
    as_a_developer
    mkdir t
    cp "$HOME/test" t/trial.pl
    # From version 16 the second counts. Left out, it is a relative path, which no server can use.
    export TESTDIR="$PWD" TESTDATADIR="$PWD/tmp_check"
    PG_REGRESS=$tree/src/test/regress/pg_regress prove -I $tree/src/test/perl t/trial.pl
}

script_quick() {
    export PATH="$HOME/bin:$PATH" PG_TEST_TIMEOUT_DEFAULT=20
    script_faithful
}

"$1_$2"
