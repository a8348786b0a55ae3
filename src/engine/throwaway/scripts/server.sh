#!/bin/sh
# The two steps of supervise.sh for each kind of server. Nothing here need survive a crash.
#
# Usage: server.sh prepare|serve postgres|mariadb|mysql PROGRAM SOCKET_FOLDER
# With MEBIBYTES above 0 it serves many users, in up to SESSIONS sessions. Their rows then go to the
# folder `store` and their temporary files to `spill`, which a jail bounds.
set -eu
step=$1 kind=$2 program=$3 sockets=$4
prefix=${program%/*/*}
PATH=${program%/*}:$prefix/bin:$prefix/scripts:$PATH

postgres_prepare() {
    initdb --pgdata data --username postgres --auth trust --encoding UTF8 --locale C --no-sync \
        --wal-segsize 1
    # There is less to unpack without this database, and without the maps, which are made anew.
    printf '%s\n' "UPDATE pg_database SET datistemplate = false WHERE datname = 'template1'" \
        'DROP DATABASE template1' | "$program" --single -F -D data postgres
    find data -name '*_fsm' -delete -o -name '*_vm' -delete
}

postgres_serve() {
    exec "$program" -D data -F -h '' -k "$sockets" -p 5432 -N 200 -c shared_buffers=16MB \
        -c dynamic_shared_memory_type=mmap -c wal_level=minimal -c max_wal_senders=0 \
        -c full_page_writes=off -c autovacuum=off -c max_worker_processes=0 -c jit=off \
        -c max_parallel_workers_per_gather=0 -c temp_file_limit=1GB -c timezone=UTC \
        -c log_min_messages=log -c log_checkpoints=off "$@"
}

# A crash ends it, since recovery would empty unlogged tables. It tracks nothing for others to see.
postgres_serve_many() {
    mv data/base store
    ln -s "$PWD/store/base" data/base
    ln -s "$PWD/spill" store/base/pgsql_tmp
    # shellcheck disable=SC3045 # every shell of Linux has it
    ulimit -d $((MEBIBYTES * 1024 / 2))
    postgres_serve -N "$SESSIONS" -c temp_file_limit=$((MEBIBYTES / 8))MB -c max_wal_size=16MB \
        -c min_wal_size=2MB -c checkpoint_completion_target=0 -c checkpoint_warning=0 \
        -c restart_after_crash=off -c track_activities=off -c track_counts=off \
        -c log_min_error_statement=panic -c log_error_verbosity=terse -c password_encryption=md5
}

with_mysql_options() {
    first=$1
    shift
    exec "$first" --no-defaults --datadir="$PWD/data" --tmpdir="$PWD" --skip-name-resolve \
        --character-set-server=utf8mb4 --skip-log-bin --performance-schema=0 \
        --innodb-buffer-pool-size=32M --innodb-flush-log-at-trx-commit=0 --innodb-doublewrite=0 \
        --innodb-file-per-table=0 --innodb-use-native-aio=0 --innodb-stats-persistent=0 "$@"
}

mariadb_prepare() {
    (with_mysql_options mariadb-install-db --innodb-log-file-size=4M --debug-no-sync \
        --basedir="$prefix" --skip-test-db --auth-root-authentication-method=normal)
    rm -rf data/sys
}

# By default it ends a recursion after 1,000 rounds, and gives the rows so far as if they were all.
mariadb_serve() {
    with_mysql_options "$program" --innodb-log-file-size=4M --debug-no-sync --skip-networking \
        --skip-ssl --socket="$sockets/socket" --max-connections=300 \
        --max-recursive-iterations=4294967295 "$@"
}

# Only a table with a file of its own gives its room back.
for_many() {
    mv data store
    ln -s store/data data
    "$@" --tmpdir="$PWD/spill" --innodb-file-per-table=1 --max-connections="$SESSIONS" \
        --event-scheduler=DISABLED --local-infile=0
}

# Aria has one cache for its own tables and the temporary ones, so a full `spill` would break both.
# The accounts stay out of `store`, which may fill too.
mariadb_serve_many() {
    printf 'ALTER TABLE mysql.%s ENGINE = MyISAM, TRANSACTIONAL = DEFAULT;\n' global_priv db \
        tables_priv procs_priv proxies_priv roles_mapping proc >start.sql
    mv data/mysql accounts
    ln -s "$PWD/accounts" data/mysql
    work=$((MEBIBYTES / 4))M table=$((MEBIBYTES / 8))M
    for_many mariadb_serve --init-file="$PWD/start.sql" --log-warnings=0 --key-buffer-size=4M \
        --aria-pagecache-buffer-size=16M --max-session-mem-used=$work \
        --maximum-max-session-mem-used=$work --tmp-disk-table-size=$table \
        --maximum-tmp-disk-table-size=$table
}

mysql_prepare() {
    (with_mysql_options "$program" --innodb-flush-method=nosync --initialize-insecure \
        --loose-innodb-redo-log-capacity=8M --auto-generate-certs=OFF)
}

mysql_serve() {
    with_mysql_options "$program" --innodb-flush-method=nosync --skip-networking --mysqlx=OFF \
        --loose-innodb-redo-log-capacity=8M --auto-generate-certs=OFF --secure-file-priv=NULL \
        --socket="$sockets/socket" --max-connections=300 "$@"
}

mysql_serve_many() {
    for_many mysql_serve --loose-connection-memory-limit=$((MEBIBYTES / 4))M \
        --loose-global-connection-memory-tracking=ON --temptable-max-ram=$((MEBIBYTES / 4))M
}

: >"$sockets/entered"
if [ "$step" = prepare ]; then
    "${kind}_prepare" >&2
    # Most of some files is zeros, which need not be written out again.
    find data -size +1M -exec fallocate --dig-holes {} ';' || true
    tar -cSf - data
    rm -r data
elif [ "$MEBIBYTES" -gt 0 ]; then
    tar -xmf -
    mkdir -p store spill
    # Of each file, in blocks of 512 bytes. That holds the log too, and holds without a jail.
    trap '' XFSZ
    ulimit -f $((MEBIBYTES * 2048))
    "${kind}_serve_many" </dev/null
else
    tar -xmf -
    "${kind}_serve" </dev/null
fi
