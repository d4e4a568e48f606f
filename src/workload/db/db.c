#include "workload/db/db.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "base/random.h"
#include "base/text.h"
#include "link/files.h"

enum { SPARE_CONNECTIONS = 16 };

const char *db_why_not_turns(const struct db *db, bool writes, bool own_clock)
{
    if (!db_is_private(db))
        return "ktoll did not start the server, and cannot freeze it";
    if (writes)
        return "it writes, and a commit's wait for the disk would go on between turns";
    if (db_exceeds_cache(db))
        return "its cache is below its data, and reads from the disk would go on between turns";
    if (!own_clock && db->fixture->slots < db->fixture->variant_count)
        return "there is no room for all the variants' servers at once";
    return NULL;
}

uint32_t db_next_seed(struct db_server *server, const struct workload_visit *visit)
{
    /* Not every variant gets a counted run, and their timed trials must stay in step. */
    const bool is_timed = visit->purpose != PURPOSE_COUNTED && visit->purpose != PURPOSE_OVERHEAD;
    struct random random = random_stream(visit->seed, is_timed ? ++server->seeds_drawn : 0);

    return (uint32_t)(1 + random_next(&random) % (INT32_MAX - 1));
}

char *db_random_hex(size_t bytes)
{
    struct buf text = {0};

    for (unsigned char byte; bytes > 0; bytes--) {
        /* A request this small is never cut short, and a guessable password is no way to go on. */
        if (getentropy(&byte, 1) != 0)
            abort();
        buf_printf(&text, "%02x", byte);
    }
    return buf_take(&text);
}

bool db_write_file(const struct db *db, const char *name, const char *text, struct error *err)
{
    SCOPED(mem_free) char *path = text_format("%s/%s", db->dir, name);

    return link_write(db->fixture->link, path, text, strlen(text), 0600, db->uid, err);
}

/* A trial may connect while the last one's sessions are still ending. */
uint32_t db_connection_limit(const struct db *db)
{
    return 2 * db->needs.connections + SPARE_CONNECTIONS;
}
