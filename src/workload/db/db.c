#include "workload/db/db.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "base/text.h"
#include "link/files.h"

enum { SPARE_CONNECTIONS = 16 };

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
