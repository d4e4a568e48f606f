#include "store/format.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"

enum {
    APPLICATION_ID = 0x6b746f6c, /* "ktol" */
    /* SQLite's own header. */
    HEADER_BYTES = 100,
    READ_VERSION_AT = 19,
    USER_VERSION_AT = 60,
    APPLICATION_ID_AT = 68,
};

static const char schema[] =
    "CREATE TABLE run (id TEXT NOT NULL, work_dir TEXT NOT NULL);"
    "CREATE TABLE args (position INTEGER PRIMARY KEY, word TEXT NOT NULL);"
    "CREATE TABLE variants (id INTEGER PRIMARY KEY, name TEXT NOT NULL);"
    "CREATE TABLE cases (id INTEGER PRIMARY KEY, workload TEXT NOT NULL, title TEXT NOT NULL);"
    "CREATE TABLE params (case_id INTEGER, position INTEGER, name TEXT, value TEXT,"
    " PRIMARY KEY (case_id, position)) WITHOUT ROWID;"
    "CREATE TABLE hosts (id INTEGER PRIMARY KEY, name TEXT NOT NULL, basis TEXT NOT NULL);"
    "CREATE TABLE facts (host INTEGER, name TEXT, value TEXT);"
    "CREATE TABLE memo (host INTEGER, name TEXT, value TEXT);"
    "CREATE TABLE notes (host INTEGER, code TEXT, message TEXT);"
    "CREATE TABLE snapshots (id INTEGER PRIMARY KEY, digest INTEGER, text TEXT NOT NULL);"
    "CREATE INDEX snapshots_by_digest ON snapshots (digest);"
    "CREATE TABLE states (id INTEGER PRIMARY KEY, host INTEGER, variant INTEGER,"
    " snapshot INTEGER);"
    "CREATE TABLE proofs (state INTEGER, subject TEXT, wanted TEXT, via TEXT, action TEXT,"
    " evidence TEXT, verified INTEGER);"
    "CREATE TABLE visits (id INTEGER PRIMARY KEY, host INTEGER, round INTEGER, position INTEGER,"
    " variant INTEGER, state INTEGER, boot_id TEXT, seconds REAL, digest INTEGER,"
    " UNIQUE (host, round, position));"
    "CREATE TABLE series (id INTEGER PRIMARY KEY, host INTEGER, case_id INTEGER, metric TEXT,"
    " unit TEXT, better TEXT, is_primary INTEGER, can_be_zero INTEGER, resolution_pct REAL,"
    " UNIQUE (host, case_id, metric));"
    "CREATE TABLE samples (visit INTEGER, series INTEGER, trial INTEGER, value REAL);";

static void write_case(struct sql *sql, int64_t id, const struct store_case *a_case)
{
    sql_run(sql, "INSERT INTO cases VALUES (?, ?, ?)", "itt", id, a_case->workload,
            a_case->title ? a_case->title : "");
    for (size_t i = 0; a_case->params && i < a_case->params->count; i++)
        sql_run(sql, "INSERT INTO params VALUES (?, ?, ?, ?)", "iitt", id, (int64_t)i,
                a_case->params->items[i].key, a_case->params->items[i].value);
}

void format_write(struct sql *sql, const struct store_header *header,
                  const struct store_case *cases, size_t case_count)
{
    SCOPED(mem_free)
    char *marks = text_format("PRAGMA application_id = %d; PRAGMA user_version = %d",
                              APPLICATION_ID, STORE_FORMAT);

    sql_script(sql, marks);
    sql_script(sql, schema);
    sql_run(sql, "INSERT INTO run VALUES (?, ?)", "tt", header->run_id ? header->run_id : "",
            header->work_dir ? header->work_dir : "");
    for (size_t i = 0; header->args && i < header->args->count; i++)
        sql_run(sql, "INSERT INTO args VALUES (?, ?)", "it", (int64_t)i, header->args->items[i]);
    for (size_t i = 0; i < header->variants->count; i++)
        sql_run(sql, "INSERT INTO variants VALUES (?, ?)", "it", (int64_t)i,
                header->variants->items[i]);
    for (size_t i = 0; i < case_count; i++)
        write_case(sql, (int64_t)i, &cases[i]);
    if (header->facts)
        format_write_facts(sql, WHOLE_RUN, header->facts);
    if (header->notes)
        format_write_notes(sql, WHOLE_RUN, header->notes);
}

static uint32_t big_endian(const char *at)
{
    uint32_t value = 0;

    for (size_t i = 0; i < sizeof value; i++)
        value = value << 8 | (unsigned char)at[i];
    return value;
}

static bool is_sqlite(const struct buf *head)
{
    return text_equal(buf_str(head), "SQLite format 3");
}

static bool is_ours(const struct buf *head)
{
    return is_sqlite(head) && head->size == HEADER_BYTES &&
           big_endian(head->data + APPLICATION_ID_AT) == APPLICATION_ID;
}

/* Reading from a pipe would use up its first bytes. */
static bool read_head(const char *path, struct buf *head, struct error *err)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return error_errno(err, ERROR_USAGE, "cannot open '%s'", path);
    if (!S_ISREG(status.st_mode))
        return error_set(err, ERROR_USAGE, "'%s' is %s, not a results file", path,
                         S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
    if (file_read(path, HEADER_BYTES, head, err))
        return true;
    err->kind = ERROR_USAGE;
    return false;
}

bool format_is_ours(const char *path)
{
    SCOPED(buf_release) struct buf head = {0};
    struct error ignored;

    return read_head(path, &head, &ignored) && is_ours(&head);
}

bool format_identify(const char *path, bool *has_log, struct error *err)
{
    SCOPED(buf_release) struct buf head = {0};

    if (!read_head(path, &head, err))
        return false;
    if (head.size == 0)
        return error_set(err, ERROR_USAGE, "'%s' is empty, not a results file", path);
    if (!is_ours(&head)) {
        error_record(err, ERROR_USAGE, "'%s' is not a ktoll results file, or its start is damaged",
                     path);
        return error_hint(err, "'ktoll run' makes results files; 'ktoll compare' reads those of "
                               "other tools.");
    }

    const uint32_t format = big_endian(head.data + USER_VERSION_AT);
    if (format > STORE_FORMAT) {
        error_record(err, ERROR_USAGE,
                     "'%s' is from a newer version of ktoll: it has format %u, and ktoll %s reads "
                     "up to format %d",
                     path, format, KTOLL_VERSION, STORE_FORMAT);
        return error_hint(err, "Upgrade ktoll to open it.");
    }
    *has_log = head.data[READ_VERSION_AT] == 2;
    return true;
}

void format_write_facts(struct sql *sql, int64_t host, const struct strmap *facts)
{
    sql_run(sql, "DELETE FROM facts WHERE host = ?", "i", host);
    for (size_t i = 0; i < facts->count; i++)
        sql_run(sql, "INSERT INTO facts VALUES (?, ?, ?)", "itt", host, facts->items[i].key,
                facts->items[i].value);
}

/* The code of a note about one case is stored as "CODE@CASE". */
void format_write_notes(struct sql *sql, int64_t host, const struct notes *notes)
{
    sql_run(sql, "DELETE FROM notes WHERE host = ?", "i", host);
    for (size_t i = 0; i < notes->count; i++) {
        const struct note *note = &notes->items[i];
        SCOPED(mem_free)
        char *code = note->scope.case_count
                         ? text_format("%s@%u", note->code, note->scope.first_case)
                         : text_copy(note->code);

        sql_run(sql, "INSERT INTO notes VALUES (?, ?, ?)", "itt", host, code, note->message);
    }
}

void format_read_facts(struct sql *sql, int64_t host, struct strmap *out)
{
    sql_read_map(
        sql,
        sql_query(sql, "SELECT name, value FROM facts WHERE host = ? ORDER BY rowid", "i", host),
        out);
}

void format_read_notes(struct sql *sql, int64_t host, struct notes *out)
{
    sqlite3_stmt *row =
        sql_query(sql, "SELECT code, message FROM notes WHERE host = ? ORDER BY rowid", "i", host);

    while (sql_next(sql, row)) {
        const char *stored = sql_text(row, 0), *mark = strchrnul(stored, '@');
        SCOPED(mem_free) char *code = text_copy_n(stored, (size_t)(mark - stored));

        if (*mark)
            notes_add_for_case(out, strtoul(mark + 1, NULL, 10), code, "%s", sql_text(row, 1));
        else
            notes_add(out, code, "%s", sql_text(row, 1));
    }
}

void format_read_checkpoint(struct sql *sql, int64_t host, struct strmap *out)
{
    sqlite3_stmt *row =
        sql_query(sql, "SELECT name, value FROM memo WHERE host = ? ORDER BY rowid", "i", host);

    sql_read_map(sql, row, out);
}

void format_read_variants(struct sql *sql, struct strlist *out)
{
    sql_read_list(sql, sql_query(sql, "SELECT name FROM variants ORDER BY id", ""), out);
    if (out->count == 0)
        sql_damaged(sql, "it names no variant");
}

void format_read_cases(struct sql *sql, uint32_t host, struct dataset *out)
{
    sqlite3_stmt *row = sql_query(sql, "SELECT id, workload, title FROM cases ORDER BY id", "");

    while (sql_next(sql, row)) {
        struct data_case *added = VEC_ADD(&out->cases);
        sqlite3_stmt *params =
            sql_query(sql, "SELECT name, value FROM params WHERE case_id = ? ORDER BY position",
                      "i", (int64_t)sqlite3_column_int64(row, 0));

        added->host = host;
        added->workload = text_copy(sql_text(row, 1));
        added->title = text_copy(sql_text(row, 2));
        sql_read_map(sql, params, &added->params);
    }
}

/* Each step is one-to-one, so a single changed word always changes the result. */
static uint64_t mix(uint64_t digest, uint64_t word)
{
    digest = (digest ^ word) * 0x9e3779b97f4a7c15U;
    return digest ^ digest >> 32;
}

uint64_t digest_visit(uint32_t host, uint32_t round, uint32_t variant)
{
    return mix(mix(mix(APPLICATION_ID, host), round), variant);
}

uint64_t digest_sample(uint64_t digest, int64_t series, uint32_t trial, double value)
{
    uint64_t bits = 0;

    /* SQLite does not keep the sign of a zero. */
    if (value != 0)
        memcpy(&bits, &value, sizeof bits);
    return mix(mix(mix(digest, (uint64_t)series), trial), bits);
}

uint64_t digest_text(const char *text)
{
    uint64_t digest = APPLICATION_ID;

    for (; *text; text++)
        digest = mix(digest, (unsigned char)*text);
    return digest;
}
