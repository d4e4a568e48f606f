#!/usr/bin/env bash
# server-config with files like those of servers in production. Each server is asked what it took.
# shellcheck source=../support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=../support/databases.sh
. "$(dirname "$0")/../support/databases.sh"

SMALL=(--param tables=1 --param rows=200 --param time=20ms --param threads=1 --warmup 0)

# write_question SQL CLIENT...: ./ask puts it to the server, and keeps the answer in ./answer.
write_question() {
    printf '%s\n' "$1" >question
    printf '#!/bin/sh\ncd %s/scratch/*/*/copy-0 && %s <%s/question >%s/answer\n' \
        "$PWD" "${*:2}" "$PWD" "$PWD" >ask
    chmod +x ask
}

left_out() {
    local name
    jq -r '.warnings[] | select(.code == "server-config-ignored") | .message' out >warning
    for name; do
        has warning "$name"
    done
}

# innodb_takes_a_production_file DB CLIENT
innodb_takes_a_production_file() {
    mkdir -p etc/conf.d
    cat >etc/my.cnf <<'END'
[client]
socket = /run/mysqld/mysqld.sock
[mysqld_safe]
nice = 0
[mysqld]
user = mysql
datadir = /srv/mysql
bind-address = 0.0.0.0
server-id = 17
log_bin = /var/log/mysql/mysql-bin.log
log_bin_index = /var/log/mysql/mysql-bin.index
relay_log = /var/log/mysql/relay
slow_query_log = 1
slow_query_log_file = /var/log/mysql/slow.log
ssl-cert = server-cert.pem
require_secure_transport = ON
read_only = 1
default-time-zone = Europe/Berlin
lower_case_table_names = 1
innodb_page_size = 32K
innodb_data_file_path = ibdata1:1G:autoextend
innodb_encrypt_log = ON
rpl_semi_sync_master_enabled = 1
validate_password.length = 12
innodb_checksum_algorithm = strict_crc32
[galera]
wsrep_on = ON
!includedir conf.d/
!include absent.cnf
END
    printf '%s\n' '[mysqld]' 'sync_binlog = 7  # not the default' 'character-set-server = ascii' \
        'loose-innodb_log_file_size = 20M' >etc/conf.d/tuning.cnf
    write_question "SELECT @@log_bin, @@sync_binlog, @@server_id, @@slow_query_log, LEFT(table_collation, 5)
        FROM information_schema.tables WHERE table_name = 'sbtest1'" \
        "$2" --defaults-file=../client.login --socket=server.sock -N -u ktoll
    measure 0 oltp "${SMALL[@]}" --param "db=$1" --param server-config=etc/my.cnf --prepare "$PWD/ask" \
        --param test=oltp_read_write --param transport=tcp
    has answer '1 7 17 1 ascii'
    left_out datadir log_bin_index ssl_cert require_secure_transport read_only default_time_zone \
        innodb_page_size validate_password.length '[mysqld_safe]' '!include' absent.cnf
    lacks warning sync_binlog
    has out conf.d/tuning.cnf
}

test_mariadb_takes_a_production_file() {
    need_mariadb
    innodb_takes_a_production_file mariadb mariadb
}

test_mysql_takes_a_production_file() {
    need_mysql
    innodb_takes_a_production_file mysql mysql
}

test_postgres_takes_a_production_file() {
    need_postgres
    mkdir -p etc/conf.d
    cat >etc/postgresql.conf <<'END'
data_directory = '/var/lib/postgresql/15/main'		# as the packages set it
listen_addresses = '*'
unix_socket_group = 'postgres'
ssl = on
ssl_cert_file = 'server.crt'
shared_buffers = 64GB
huge_pages = on
max_wal_senders = 10
synchronous_standby_names = 'FIRST 1 (db2, db3)'
archive_mode = on
archive_command = 'pgbackrest --stanza=main archive-push %p'
logging_collector = on
log_line_prefix = '%m [%p] %q%u@%d '
client_min_messages = warning
cluster_name = '15/main'
timezone = 'Europe/Berlin'
lc_monetary = 'de_DE.UTF-8'
search_path = 'shop'
work_mem = 1MB
include_dir = 'conf.d'
include_if_exists = 'absent.conf'
END
    printf '%s\n' 'work_mem = 7MB' "shared_preload_libraries = 'pg_stat_statements'" >etc/conf.d/tuning.conf
    write_question "SHOW work_mem; SHOW wal_level; SHOW shared_preload_libraries; SHOW timezone;" \
        PGPASSFILE=../client.login "$POSTGRES_BIN/psql" -XqAt -h /proc/self/cwd -p 5432 -U ktoll -d postgres
    # It commits, which a standby that is waited for would stop for ever.
    measure 0 lio --param scale=100 --param time=20ms --param update-pct=50 --timeout 60s \
        --param server-config=etc/postgresql.conf --prepare "$PWD/ask"
    has answer '7MB replica pg_stat_statements Europe/Berlin'
    left_out data_directory ssl, synchronous_standby_names archive_command lc_monetary absent.conf
    lacks warning work_mem
}

# turns_everyone_away DB LINE COMPLAINT: the server starts, and no wait would make it let ktoll in.
turns_everyone_away() {
    echo "$2" >locked
    measure 1 oltp "${SMALL[@]}" --param "db=$1" --param server-config=locked
    has err "the $1 server runs, but cannot be used"
    has err "$3"
    has err "Look in $PWD/locked"
}

test_mariadb_is_not_waited_for_in_vain() {
    need_mariadb
    turns_everyone_away mariadb 'max_user_connections = -1' max_user_connections
}

test_postgres_is_not_waited_for_in_vain() {
    need_postgres
    turns_everyone_away postgres "session_preload_libraries = 'absent'" 'could not access file "absent"'
}

run_tests
