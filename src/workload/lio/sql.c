#include "workload/lio/sql.h"

#include <inttypes.h>

/* Every read goes through the index, by one plan. Updated rows stay in their blocks and are pruned
 * there, so there is nothing to vacuum. */
const char lio_settings[] = "enable_seqscan = off\n"
                            "enable_bitmapscan = off\n"
                            "max_parallel_workers_per_gather = 0\n"
                            "plan_cache_mode = force_generic_plan\n"
                            "autovacuum = off\n";

/* The counters are this session's own. Updates are spread evenly, so that even a short trial has
 * its share of them. */
static const char run_procedure[] =
    "CREATE PROCEDURE public.lio_run(block_count int, work_unit int, update_pct float8,\n"
    "                                seconds float8, units bigint) LANGUAGE plpgsql AS $$\n"
    "DECLARE\n"
    "  heap CONSTANT oid := 'blocks'::regclass;\n"
    "  tree CONSTANT oid := 'blocks_key'::regclass;\n"
    "  heap_before CONSTANT bigint := pg_stat_get_xact_blocks_fetched(heap);\n"
    "  tree_before CONSTANT bigint := pg_stat_get_xact_blocks_fetched(tree);\n"
    "  hits_before CONSTANT bigint :=\n"
    "      pg_stat_get_xact_blocks_hit(heap) + pg_stat_get_xact_blocks_hit(tree);\n"
    "  started CONSTANT timestamptz := clock_timestamp();\n"
    "  deadline CONSTANT timestamptz := started + make_interval(secs => seconds);\n"
    "  ended timestamptz;\n"
    "  reads bigint := 0;\n"
    "  updates bigint := 0;\n"
    "  low int;\n"
    "  seen bigint;\n"
    "BEGIN\n"
    "  LOOP\n"
    "    low := floor(random() * (block_count - work_unit + 1));\n"
    "    IF 100 * (updates + 0.5::float8) <= (reads + updates + 1) * update_pct THEN\n"
    "      UPDATE blocks SET changes = changes + 1 WHERE key >= low AND key < low + work_unit;\n"
    "      GET DIAGNOSTICS seen = ROW_COUNT;\n"
    "      COMMIT;\n"
    "      updates := updates + 1;\n"
    "    ELSE\n"
    "      SELECT count(changes) INTO seen FROM blocks WHERE key >= low AND key < low + "
    "work_unit;\n"
    "      reads := reads + 1;\n"
    "    END IF;\n"
    "    IF seen <> work_unit THEN\n"
    "      RAISE 'a work unit of % blocks met % rows', work_unit, seen;\n"
    "    END IF;\n"
    "    ended := clock_timestamp();\n"
    "    EXIT WHEN reads + updates = units OR units = 0 AND ended >= deadline;\n"
    "  END LOOP;\n"
    "  RAISE NOTICE '" LIO_SESSION_MARK " % % % % % % %',\n"
    "      extract(epoch FROM started), extract(epoch FROM ended), reads, updates,\n"
    "      pg_stat_get_xact_blocks_fetched(heap) - heap_before,\n"
    "      pg_stat_get_xact_blocks_fetched(tree) - tree_before,\n"
    "      pg_stat_get_xact_blocks_hit(heap) + pg_stat_get_xact_blocks_hit(tree) - hits_before;\n"
    "END $$;\n";

/* Waits for the other sessions. The next statement's getrusage() then goes to the client. */
static const char meet_procedure[] =
    "CREATE SEQUENCE public.arrivals;\n"
    "CREATE PROCEDURE public.lio_meet(goal bigint) LANGUAGE plpgsql AS $$\n"
    "BEGIN\n"
    "  SET LOCAL synchronous_commit = off;\n"
    "  SET log_min_messages = fatal;\n"
    "  SET client_min_messages = log;\n"
    "  SET log_statement_stats = on;\n"
    "  PERFORM nextval('public.arrivals');\n"
    "  WHILE (SELECT last_value FROM public.arrivals) < goal LOOP\n"
    "    PERFORM pg_sleep(0.001);\n"
    "  END LOOP;\n"
    "  RAISE NOTICE '" LIO_START_MARK "';\n"
    "END $$;\n";

/* A row is over half of what the fill factor lets into a block, and too small to be compressed. */
static void add_table(uint64_t session, uint64_t blocks, struct buf *out)
{
    buf_printf(out,
               "CREATE SCHEMA session_%" PRIu64 ";\n"
               "SET search_path = session_%" PRIu64 ";\n"
               "BEGIN;\n"
               "CREATE TABLE blocks (key int NOT NULL, changes int NOT NULL,\n"
               "                     filler char(500) NOT NULL) WITH (fillfactor = 10);\n"
               "INSERT INTO blocks SELECT key, 0, '' FROM\n"
               "    (SELECT key FROM generate_series(0, %" PRIu64 ") key ORDER BY random()) keys;\n"
               "CREATE UNIQUE INDEX blocks_key ON blocks (key);\n"
               "COMMIT;\n",
               session, session, blocks - 1);
}

void lio_sql_load(uint64_t sessions, uint64_t blocks, struct buf *out)
{
    buf_puts(out, run_procedure);
    buf_puts(out, meet_procedure);
    buf_puts(out, "SELECT setseed(0);\n");
    for (uint64_t session = 0; session < sessions; session++)
        add_table(session, blocks, out);
}

void lio_sql_warm(uint64_t sessions, uint64_t blocks, struct buf *out)
{
    buf_puts(out, "ALTER SEQUENCE public.arrivals RESTART;\n");
    for (uint64_t session = 0; session < sessions; session++)
        buf_printf(
            out, "SELECT count(changes) FROM session_%" PRIu64 ".blocks WHERE key < %" PRIu64 ";\n",
            session, blocks);
}

void lio_sql_trial(const struct lio_case *shape, const struct lio_trial *trial, struct buf *out)
{
    buf_puts(out, "SET search_path = session_:client_id;\nSET client_min_messages = warning;\n");
    /* Untimed: plans the loop, and takes the page faults that map the cache into a new process. */
    buf_printf(out, "CALL public.lio_run(%" PRIu64 ", %" PRIu64 ", 0, 0, 1);\n", shape->blocks,
               trial->scans_first ? shape->blocks : 1);
    buf_printf(out, "SELECT setseed((%" PRIu32 ".0 + :client_id) / 2 ^ 32);\n", trial->seed);
    buf_printf(out, "CALL public.lio_meet(%" PRIu64 ");\n", trial->arrivals);
    buf_printf(out, "CALL public.lio_run(%" PRIu64 ", %" PRIu64 ", %.6f, %.6f, %" PRIu64 ");\n",
               shape->blocks, shape->work_unit, shape->update_pct, trial->seconds, trial->units);
}
