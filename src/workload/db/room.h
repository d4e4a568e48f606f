/* Memory and disk: what a private server needs, and how many fit. */
#pragma once

#include "workload/db/db.h"

/* `text` is "auto" (all of the data, with room to grow), a size, or a percentage of the data. */
bool db_cache_parse(const char *text, struct db_cache *out, struct error *err);
uint64_t db_cache_bytes(const struct db_cache *cache, double data_bytes);
uint64_t db_loading_cache_bytes(const struct db *db);

/* Sets db->cache_bytes for data of this size. Refuses what does not fit, for every cache size in
 * the sweep, and lowers fixture->slots where only one server does. `copies` are there already. */
bool db_fit(struct db *db, double data_bytes, size_t copies, struct error *err);

/* Warns unless the kernel read from storage most of what the server took for physical reads. */
void db_check_disk_reads(const struct db *db, double misses, double disk_bytes);
