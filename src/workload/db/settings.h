/* A private server's configuration file. */
#pragma once

#include "workload/db/config_file.h"
#include "workload/db/kind.h"

/* Sorts the user's lines into db->settings, by db's kind and version. Each that is left out is
 * named in `left_out`, with the reason. */
void db_settings_sort(struct db *db, const struct config_file *file, bool has_huge_pages,
                      struct buf *left_out);
/* Reads and sorts the user's file, if there is one, and warns of what is left out. Once for a
 * fixture, so that all variants get the same. */
bool db_settings_adopt(struct db *db, struct error *err);
void db_settings_release(struct db_settings *settings);

/* The kind's defaults, the workload's settings, and then the user's. */
void db_settings_compose(const struct db_server *server, struct buf *out);
bool db_settings_write(const struct db_server *server, struct error *err);
