#include "workload/db/setting_rules.h"

const struct setting_rule innodb_setting_rules[] = {
    /* Its cost is in the writing, wherever the files are. */
    {"log_bin", SETTING_KEPT, "skip_log_bin", "log_bin = binlog"},
    {"*ssl* tls_* admin_tls_* require_secure_transport auto_generate_certs", SETTING_TLS},
    {"wsrep_* group_replication_* rpl_semi_sync_* ndb* feedback* *read_only binlog_do_db "
     "innodb_force_recovery init_connect default_time_zone "
     "*encrypt* keyring* early_plugin_load *key_management* "
     /* Their plugins are registered in the production server's data folder. */
     "validate_password* *password*_check* connection_control* clone_*",
     SETTING_NEEDS_OTHERS},
    {"innodb_page_size innodb_data_file_path innodb_undo_tablespaces innodb_checksum_algorithm "
     "lower_case_table_names",
     SETTING_FIXED},
    {"*dir *_directory *_path *_file log_bin_index relay_log relay_log_index log_basename "
     "log_error chroot user daemonize grant_tables socket port bind_address networking extra_port "
     "admin_address admin_port mysqlx* handlersocket* "
     "innodb_buffer_pool_size* innodb_buffer_pool_chunk_size innodb_dedicated_server",
     SETTING_OURS},
    /* MySQL writes a binary log unless it is told not to, and MariaDB only if it is told to. */
    {"sync_binlog binlog_* max_binlog_* log_bin_* log_*_updates gtid_mode expire_logs_days",
     SETTING_KEPT, "skip_log_bin"},
    {"innodb_log_file_size innodb_log_files_in_group", SETTING_KEPT,
     "loose_innodb_redo_log_capacity"},
    {"character_set_server collation_server innodb_file_per_table innodb_default_row_format "
     "innodb_compression_default",
     SETTING_SHAPES_DATA},
    {0},
};

const struct setting_rule postgres_setting_rules[] = {
    {"ssl*", SETTING_TLS},
    {"archive_* restore_command recovery_end_command recovery_target* primary_* "
     "synchronous_standby_names synchronized_standby_slots sync_replication_slots "
     "default_transaction_read_only search_path default_tablespace temp_tablespaces bonjour* lc_*",
     SETTING_NEEDS_OTHERS},
    {"*_directory *_file listen_addresses port unix_socket_* shared_buffers logging_collector "
     "log_destination client_min_messages",
     SETTING_OURS},
    {"huge_pages", SETTING_NO_HUGE_PAGES},
    {"max_wal_senders summarize_wal", SETTING_KEPT, "wal_level"},
    {0},
};
