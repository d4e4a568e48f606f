#include "workload/db/evictor.h"

#include <signal.h>

#include "base/text.h"
#include "link/jobs.h"
#include "workload/db/kind.h"

#define GROUP_NAME "db-evictor"

bool db_evictor_stop(const struct db_server *server, struct error *err)
{
    struct db *db = server->db;

    if (!db || db->evicted != server)
        return true;
    db->evicted = NULL;
    return link_is_broken(db->fixture->link) ||
           link_kill(db->fixture->link, GROUP_NAME, SIGKILL, 0, err);
}

bool db_evictor_aim(struct db_server *server, struct error *err)
{
    struct db *db = server->db;
    SCOPED(job_release) struct job job = {.cpus = text_copy(db->placement.client)};

    if (!db_exceeds_cache(db) || !db->kind->list_buffered_files || db->evicted == server)
        return true;
    if (server->buffered_files.count == 0 &&
        !db->kind->list_buffered_files(server, &server->buffered_files, err))
        return false;
    strlist_add_all(&job.argv, link_facts(db->fixture->link)->program, "evict", NULL);
    strlist_extend(&job.argv, &server->buffered_files);
    if ((db->evicted && !db_evictor_stop(db->evicted, err)) ||
        !link_spawn(db->fixture->link, GROUP_NAME, &job, err))
        return false;
    db->evicted = server;
    return true;
}
