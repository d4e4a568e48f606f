/* The results file's layout, as its writer and its readers share it. Private to the store. */
#pragma once

#include "store/header.h"
#include "store/sql.h"

/* In the `host` column of facts and notes. */
#define WHOLE_RUN ((int64_t)-1)

/* The tables and the header of a new file. */
void format_write(struct sql *sql, const struct store_header *header,
                  const struct store_case *cases, size_t case_count);

/* By its first bytes. */
bool format_is_ours(const char *path);
/* ERROR_USAGE for a file that is missing, not ours or newer. *has_log says whether the file is
 * marked as having a write-ahead log, as it is from the start of a run to its orderly end. */
bool format_identify(const char *path, bool *has_log, struct error *err);

/* `host` may be WHOLE_RUN. Writing replaces what was there; reading adds to `out`. */
void format_write_facts(struct sql *sql, int64_t host, const struct strmap *facts);
void format_write_notes(struct sql *sql, int64_t host, const struct notes *notes);
void format_read_facts(struct sql *sql, int64_t host, struct strmap *out);
void format_read_notes(struct sql *sql, int64_t host, struct notes *out);
void format_read_checkpoint(struct sql *sql, int64_t host, struct strmap *out);
void format_read_variants(struct sql *sql, struct strlist *out);
/* Adds to `out` as cases of `host`, in order. */
void format_read_cases(struct sql *sql, uint32_t host, struct dataset *out);

/* SQLite would not notice a changed value, so a visit carries a digest of its place and samples. */
uint64_t digest_visit(uint32_t host, uint32_t round, uint32_t variant);
uint64_t digest_sample(uint64_t digest, int64_t series, uint32_t trial, double value);
uint64_t digest_text(const char *text);
