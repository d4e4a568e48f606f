/* Making, locking and closing a results file. */
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "store/writer.h"

static void remove_side_files(const char *path)
{
    static const char *const endings[] = {"-wal", "-shm", "-journal"};

    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        SCOPED(mem_free) char *side = text_format("%s%s", path, endings[i]);

        unlink(side);
    }
}

/* On the first byte, which SQLite never locks. It goes with the process, however that ends. */
static bool lock(int fd, const char *path, struct error *err)
{
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1};

    if (fcntl(fd, F_OFD_SETLK, &range) == 0)
        return true;
    if (errno != EAGAIN && errno != EACCES)
        return error_errno(err, ERROR_FAILED, "cannot lock '%s'", path);
    error_record(err, ERROR_USAGE, "the results file '%s' is in use by another ktoll", path);
    return error_hint(err, "Wait for it to end. 'ktoll report' can read the file meanwhile.");
}

static void read_header(struct store *store)
{
    struct sql *sql = &store->sql;
    sqlite3_stmt *row = sql_query(sql, "SELECT id, work_dir FROM run", "");

    while (sql_next(sql, row)) {
        text_assign(&store->run_id, sql_text(row, 0));
        text_assign(&store->work_dir, sql_text(row, 1));
    }
    if (!store->run_id)
        sql_damaged(sql, "it describes no run");
    sql_read_list(sql, sql_query(sql, "SELECT word FROM args ORDER BY position", ""), &store->args);
    format_read_variants(sql, &store->variants);
    format_read_facts(sql, WHOLE_RUN, &store->facts);
    format_read_notes(sql, WHOLE_RUN, &store->notes);
    store->header = (struct store_header){store->run_id,    store->work_dir, &store->args,
                                          &store->variants, &store->facts,   &store->notes};
}

/* Takes over the locked descriptor. With a write-ahead log a commit costs no wait for the disk,
 * and a crash still leaves a sound file. */
static bool attach(const char *path, int *lock_fd, struct store **out, struct error *err)
{
    struct store *store = mem_new(1, sizeof *store);

    pthread_mutex_init(&store->mutex, NULL);
    store->lock_fd = *lock_fd;
    *lock_fd = -1;
    store->flushed_at = clock_now();
    sql_open(&store->sql, path, SQLITE_OPEN_READWRITE, NULL);
    read_header(store);
    sql_script(&store->sql, "PRAGMA synchronous = NORMAL; PRAGMA journal_mode = WAL");
    if (!sql_check(&store->sql, err)) {
        store_close(store);
        return false;
    }
    *out = store;
    return true;
}

/* In one transaction, so that no kill leaves half a header. */
static bool write_header(const char *path, const struct store_header *header,
                         const struct store_case *cases, size_t case_count, struct error *err)
{
    SCOPED(sql_close) struct sql sql = {0};

    sql_open(&sql, path, SQLITE_OPEN_READWRITE, NULL);
    sql_script(&sql, "PRAGMA synchronous = OFF; BEGIN");
    format_write(&sql, header, cases, case_count);
    sql_script(&sql, "COMMIT");
    return sql_check(&sql, err);
}

bool store_is_results_file(const char *path)
{
    return format_is_ours(path);
}

static bool refuse_creation(const char *path, struct error *err)
{
    if (errno != EEXIST)
        return error_errno(err, errno == ENOSPC || errno == EDQUOT ? ERROR_FAILED : ERROR_USAGE,
                           "cannot create the results file '%s'", path);
    error_record(err, ERROR_USAGE, "'%s' exists already, and ktoll never overwrites a file", path);
    return error_hint(err, "Choose another name with -o%s.",
                      store_is_results_file(path) ? ", or carry that run on with 'ktoll resume'"
                                                  : "");
}

bool store_create(const char *path, const struct store_header *header,
                  const struct store_case *cases, size_t case_count, struct store **out,
                  struct error *err)
{
    SCOPED(fd_close) int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return refuse_creation(path, err);
    /* The log of a deleted namesake would be replayed into this file. */
    remove_side_files(path);
    if (lock(fd, path, err) && write_header(path, header, cases, case_count, err) &&
        attach(path, &fd, out, err))
        return true;
    unlink(path);
    remove_side_files(path);
    return false;
}

bool store_open_to_resume(const char *path, struct store **out, struct error *err)
{
    SCOPED(dataset_release) struct dataset checked = {0};

    /* Reading it all finds damage before hours are added to it. */
    if (!store_load(path, &checked, err))
        return false;

    SCOPED(fd_close) int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, ERROR_FAILED, "cannot write to the results file '%s'", path);
    return lock(fd, path, err) && attach(path, &fd, out, err);
}

const struct store_header *store_header(const struct store *store)
{
    return &store->header;
}

bool store_check_cases(struct store *store, const struct store_case *cases, size_t count,
                       struct error *err)
{
    SCOPED(dataset_release) struct dataset stored = {0};

    pthread_mutex_lock(&store->mutex);
    format_read_cases(&store->sql, 0, &stored);
    const bool read = sql_check(&store->sql, err);
    pthread_mutex_unlock(&store->mutex);
    if (!read)
        return false;

    bool same = stored.cases.count == count;
    for (size_t i = 0; same && i < count; i++)
        same = text_equal(stored.cases.items[i].workload, cases[i].workload) &&
               strmap_equal(&stored.cases.items[i].params, cases[i].params);
    if (same)
        return true;

    const char *version = strmap_get(&store->facts, FACT_VERSION);
    error_record(err, ERROR_USAGE, "this ktoll plans other cases than those in '%s'",
                 store->sql.path);
    return error_hint(err, "Resume it with the version that began it (%s).",
                      version ? version : "unknown");
}

void store_close(struct store *store)
{
    if (!store)
        return;
    /* Folds the log in and leaves one file. If that fails, the log stays and nothing is lost. */
    sql_script(&store->sql, "PRAGMA journal_mode = DELETE");
    sql_close(&store->sql);
    fd_close(&store->lock_fd);
    store_forget_states(store);
    free(store->run_id);
    free(store->work_dir);
    strlist_release(&store->args);
    strlist_release(&store->variants);
    strmap_release(&store->facts);
    notes_release(&store->notes);
    pthread_mutex_destroy(&store->mutex);
    free(store);
}

void store_discard(struct store *store)
{
    SCOPED(mem_free) char *path = text_copy(store->sql.path);

    store_close(store);
    unlink(path);
    remove_side_files(path);
}
