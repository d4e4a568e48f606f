#include "support/test.h"

#include <math.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "store/store.h"

static const struct metric tps = {"tps", "1/s", BETTER_HIGHER, .primary = true};
static const struct metric sys = {"sys", "s", .can_be_zero = true, .resolution_pct = 1.8};
static const struct strmap no_params;
static const struct store_case cases[] = {{"oltp", "", &no_params},
                                          {"command", "true", &no_params}};

static char *new_path(void)
{
    SCOPED(mem_free) char *folder = test_scratch_dir();

    return text_format("%s/odd ?%%41#name.ktoll", folder);
}

static struct store *create(const char *path, const char *second_variant, const char *limit)
{
    SCOPED(strlist_release) struct strlist args = {0}, variants = {0};
    SCOPED(strmap_release) struct strmap facts = {0};
    const struct store_header header = {path, "/somewhere", &args, &variants, &facts};
    struct store *store;
    struct error err;

    strlist_add_all(&args, "--seed", "7", "--", "", NULL);
    strlist_add_all(&variants, "a", second_variant, NULL);
    strmap_set(&facts, FACT_SEED, "7");
    strmap_set(&facts, FACT_FAIL_ABOVE, limit);
    assert_ok(store_create(path, &header, cases, COUNT_OF(cases), &store, &err));
    return store;
}

static double value_of(uint32_t round, uint32_t position)
{
    return 100.1 * round + position;
}

/* The `index`th visit of a run in the order a b b a. */
static bool commit(struct store *store, uint32_t host, uint32_t index, struct error *err)
{
    char name[] = "milan";
    SCOPED(host_record_release) struct host_record record = {text_copy(name), BASIS_EMULATED};
    struct visit_record visit = {.round = index / 4 + 1,
                                 .position = index % 4,
                                 .variant = index % 4 == 1 || index % 4 == 2,
                                 .seconds = 0.5,
                                 .snapshot = index < 2 ? "first" : "later"};
    struct trial_record *trial = VEC_ADD(&visit.trials);

    strmap_setf(&record.checkpoint.stored, "last", "%u", index);
    notes_add(&record.notes, "code", "a note");
    proofs_add(&visit.proofs, "ssbd", "on", "process", "prctl", index == 5 ? "unread" : "seen",
               index != 5);
    trial->case_index = 1;
    trial->trial = 1 + visit.position / 2;
    readings_add(&trial->readings, &tps, value_of(visit.round, visit.position));
    readings_add(&trial->readings, &sys, index == 0 ? NAN : -0.0);

    const bool committed = store_commit(store, host, &record, &visit, 1, err);
    readings_release(&trial->readings);
    free(visit.trials.items);
    proofs_release(&visit.proofs);
    return committed;
}

static char *make_file(uint32_t visits, const char *second_variant, const char *limit)
{
    char *path = new_path();
    struct store *store = create(path, second_variant, limit);
    struct error err;

    for (uint32_t i = 0; i < visits; i++)
        assert_ok(commit(store, 0, i, &err));
    store_close(store);
    return path;
}

static size_t files_beside(const char *path)
{
    SCOPED(mem_free) char *folder = text_copy_n(path, (size_t)(strrchr(path, '/') - path));
    SCOPED(strlist_release) struct strlist names = {0};
    struct error err;

    assert_ok(dir_list(folder, &names, &err));
    return names.count;
}

static uint32_t visits_in(const char *path)
{
    struct store_totals totals;
    struct store *store;
    struct error err;

    assert_ok(store_open_to_resume(path, &store, &err));
    assert_ok(store_totals(store, &totals, &err));
    store_close(store);
    return totals.visits;
}

static void complete_rounds_come_back_exactly(void **state)
{
    SCOPED(mem_free) char *path = make_file(11, "b", "2");
    SCOPED(dataset_release) struct dataset data = {0};
    struct error err;
    uint32_t seen = 0;

    (void)state;
    assert_int_equal(files_beside(path), 1);
    assert_ok(store_load(path, &data, &err));
    assert_true(data.paired);
    assert_int_equal(data.hosts.items[0].basis, BASIS_EMULATED);
    assert_string_equal(data.cases.items[data.series.items[0].case_index].title, "true");
    assert_int_equal(data.series.items[0].metric.better, BETTER_HIGHER);
    assert_true(data.series.items[1].metric.can_be_zero);
    assert_near(data.series.items[1].metric.resolution_pct, 1.8, 0);
    assert_int_equal(data.samples.count, 8 + 7);
    for (size_t i = 0; i < data.samples.count; i++) {
        if (data.samples.items[i].series != 0)
            continue;
        assert_near(data.samples.items[i].value, value_of(seen / 4 + 1, seen % 4), 0);
        assert_int_equal(data.samples.items[i].round, seen / 4 + 1);
        seen++;
    }
    assert_contains(notes_find(&data.notes, "incomplete-round")->message, "3 visits");

    const struct data_state *b = dataset_state(&data, 0, 1);
    assert_string_equal(b->snapshot, "first");
    assert_int_equal(b->visits, 4);
    assert_false(b->proofs.items[0].verified);
    assert_true(dataset_state(&data, 0, 0)->proofs.items[0].verified);
}

/* Turns gave 100 tps, and the whole trials beside them 70. */
static void commit_turns(struct store *store, const struct host_record *record)
{
    const struct metric aside = {METRIC_ASIDE "tps", "1/s", BETTER_HIGHER};
    struct trial_record trial = {.case_index = 1, .trial = 1};
    struct error err;

    readings_add(&trial.readings, &tps, 100);
    readings_add(&trial.readings, &aside, 70);
    readings_add(&trial.readings, &sys, 1);
    for (uint32_t i = 0; i < 4; i++) {
        const struct visit_record visit = {1, i, i == 1 || i == 2, .trials = {&trial, 1, 1}};

        assert_ok(store_commit(store, 0, record, &visit, 1, &err));
    }
    readings_release(&trial.readings);
}

static void assert_shown(struct store *store, const char *path, double rate, enum turn_taking turns)
{
    SCOPED(dataset_release) struct dataset data = {0};
    SCOPED(host_record_release) struct host_record record = {0};
    struct host_history history = {0};
    struct error err;

    assert_ok(store_load(path, &data, &err));
    assert_int_equal(data.series.count, 2);
    assert_int_equal(data.samples.count, 8);
    assert_string_equal(data.series.items[0].metric.name, "tps");
    assert_true(data.series.items[0].metric.primary);
    assert_int_equal(data.series.items[0].turns, turns);
    assert_int_equal(data.series.items[1].turns, TURNS_NOT_TAKEN);
    assert_near(data.samples.items[0].value, rate, 0);
    assert_ok(store_recall(store, 0, &record, &history, &err));
    assert_int_equal(history.burdens.count, 4);
    assert_near(history.burdens.items[0].burden, 1 / rate, 0);
    free(history.burdens.items);
}

static void what_was_set_aside_is_hidden_until_it_is_swapped_in(void **state)
{
    SCOPED(mem_free) char *path = new_path();
    SCOPED(host_record_release) struct host_record record = {0};
    struct store *store = create(path, "b", "2");
    struct error err;

    (void)state;
    strmap_set(&record.facts, HOST_FACT_TURNS_RECORDED, "yes");
    strmap_set(&record.facts, HOST_FACT_TURNS "1", "system,tps");
    commit_turns(store, &record);
    assert_ok(store_swap_aside(store, 0, &record, 0, &err));
    assert_shown(store, path, 100, TURNS_TAKEN);
    strmap_remove(&record.facts, HOST_FACT_TURNS "1");
    assert_ok(store_swap_aside(store, 0, &record, 1, &err));
    assert_shown(store, path, 70, TURNS_NOT_TAKEN);
    assert_ok(store_swap_aside(store, 0, &record, 1, &err));
    assert_shown(store, path, 100, TURNS_NOT_TAKEN);
    store_close(store);
}

static void notes_keep_to_their_cases_and_a_lost_target_is_told(void **state)
{
    SCOPED(mem_free) char *path = new_path();
    SCOPED(strlist_release) struct strlist variants = {0};
    SCOPED(strmap_release) struct strmap facts = {0};
    SCOPED(host_record_release) struct host_record record = {0};
    SCOPED(dataset_release) struct dataset data = {0};
    const struct store_header header = {.variants = &variants, .facts = &facts};
    struct store *store;
    struct error err;

    (void)state;
    strlist_add(&variants, "a");
    strmap_set(&facts, FACT_TARGETS, "3");
    assert_ok(store_create(path, &header, cases, COUNT_OF(cases), &store, &err));
    assert_ok(store_commit(store, 0, &record, NULL, 0, &err));
    notes_add_for_case(&record.notes, 1, NOTE_CAPPED, "one case");
    notes_add(&record.notes, NOTE_UNEQUAL_WORK, "one host");
    assert_ok(store_commit(store, 2, &record, NULL, 0, &err));
    store_close(store);
    assert_ok(store_load(path, &data, &err));
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(note_concerns(notes_find(&data.notes, NOTE_CAPPED), i), i == 3);
        assert_int_equal(note_concerns(notes_find(&data.notes, NOTE_UNEQUAL_WORK), i), i >= 2);
    }
    assert_contains(notes_find(&data.notes, NOTE_TARGET_MISSING)->message, "2 of the 3");
}

static void a_resume_recalls_where_it_was(void **state)
{
    SCOPED(mem_free) char *path = make_file(6, "b", "2");
    SCOPED(host_record_release) struct host_record record = {0};
    struct host_history history = {0};
    struct store *store;
    struct error err;

    (void)state;
    assert_ok(store_open_to_resume(path, &store, &err));
    assert_int_equal(store_header(store)->args->count, 4);
    assert_string_equal(store_header(store)->work_dir, "/somewhere");
    assert_ok(store_check_cases(store, cases, 2, &err));
    assert_false(store_check_cases(store, cases + 1, 1, &err));
    assert_ok(store_recall(store, 1, &record, &history, &err));
    assert_null(record.name);
    assert_ok(store_recall(store, 0, &record, &history, &err));
    assert_string_equal(checkpoint_text(&record.checkpoint, "last"), "5");
    assert_int_equal(history.visits, 6);
    assert_near(history.seconds, 3, 0);
    assert_int_equal(history.burdens.count, 6);
    assert_near(history.burdens.items[5].burden, 1 / value_of(2, 1), 0);

    assert_false(commit(store, 0, 5, &err));
    assert_ok(commit(store, 0, 6, &err));
    store_close(store);
    free(history.burdens.items);
    assert_int_equal(visits_in(path), 7);
}

static void one_writer_and_any_readers(void **state)
{
    SCOPED(mem_free) char *path = new_path();
    SCOPED(dataset_release) struct dataset data = {0};
    struct store *store = create(path, "b", "2"), *second;
    struct error err;

    (void)state;
    for (uint32_t i = 0; i < 4; i++)
        assert_ok(commit(store, 0, i, &err));
    assert_false(store_open_to_resume(path, &second, &err));
    assert_contains(err.message, "in use by another ktoll");
    assert_false(store_create(path, store_header(store), cases, 1, &second, &err));
    assert_int_equal(err.kind, ERROR_USAGE);
    assert_ok(store_load(path, &data, &err));
    assert_int_equal(data.samples.count, 7);
    store_discard(store);
    assert_int_equal(files_beside(path), 0);
}

/* Commits in a child until `most` are done or one fails, then has it killed. */
static uint32_t commit_and_die(const char *path, uint32_t most, rlim_t room)
{
    uint32_t done = 0;
    struct error err;
    int ends[2];

    assert_int_equal(pipe(ends), 0);
    const pid_t child = fork();
    if (child == 0) {
        struct store *store = create(path, "b", "2");

        signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, room});
        while (done < most && commit(store, 0, done, &err))
            done++;
        fd_write_all(ends[1], &done, sizeof done);
        raise(SIGKILL);
    }
    close(ends[1]);
    assert_int_equal(read(ends[0], &done, sizeof done), sizeof done);
    close(ends[0]);
    waitpid(child, NULL, 0);
    return done;
}

static void a_kill_or_a_full_disk_loses_no_commit(void **state)
{
    SCOPED(mem_free) char *killed = new_path();
    SCOPED(mem_free) char *full = new_path();

    (void)state;
    assert_int_equal(commit_and_die(killed, 9, RLIM_INFINITY), 9);
    assert_int_equal(visits_in(killed), 9);
    assert_int_equal(files_beside(killed), 1);

    const uint32_t fitted = commit_and_die(full, 1000, 400000);
    assert_in_range(fitted, 1, 999);
    assert_int_equal(visits_in(full), fitted);
}

static void a_deleted_file_s_log_stays_out_of_its_namesake(void **state)
{
    SCOPED(mem_free) char *path = new_path();

    (void)state;
    commit_and_die(path, 9, RLIM_INFINITY);
    assert_int_equal(unlink(path), 0);
    store_close(create(path, "b", "2"));
    assert_int_equal(visits_in(path), 0);
}

static void assert_refused(const char *path, const char *reason)
{
    struct dataset data = {0};
    struct store *store;
    struct error err;

    assert_false(store_load(path, &data, &err));
    assert_contains(err.message, reason);
    assert_int_equal(err.kind, ERROR_USAGE);
    assert_false(store_open_to_resume(path, &store, &err));
}

static void damage_is_never_a_result(void **state)
{
    static const char *const edits[][2] = {
        {"UPDATE samples SET value = value * 1.0000001 WHERE rowid = 2", "damaged"},
        {"DELETE FROM samples WHERE rowid = 4", "damaged"},
        {"UPDATE visits SET variant = 1 - variant WHERE id = 1", "damaged"},
        {"UPDATE visits SET variant = 9", "damaged"},
        {"DELETE FROM visits WHERE id = 2", "damaged"},
        {"UPDATE series SET case_id = 2", "damaged"},
        {"UPDATE snapshots SET text = 'other'", "damaged"},
        {"DELETE FROM hosts", "damaged"},
        {"DROP TABLE samples", "damaged"},
        {"PRAGMA user_version = 2", "newer version"},
        {"PRAGMA application_id = 1", "not a ktoll results file"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        SCOPED(mem_free) char *path = make_file(4, "b", "2");
        sqlite3 *db;

        assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
        assert_int_equal(sqlite3_exec(db, edits[i][0], NULL, NULL, NULL), SQLITE_OK);
        sqlite3_close(db);
        assert_refused(path, edits[i][1]);
    }

    SCOPED(mem_free) char *cut = make_file(4, "b", "2");
    assert_int_equal(truncate(cut, 20000), 0);
    assert_refused(cut, "damaged");
    assert_int_equal(truncate(cut, 0), 0);
    assert_refused(cut, "empty");
}

static void hosts_of_one_name_are_never_pooled(void **state)
{
    SCOPED(mem_free) char *path = new_path();
    SCOPED(dataset_release) struct dataset data = {0};
    struct store *store = create(path, "b", "2");
    struct error err;

    (void)state;
    for (uint32_t i = 0; i < 8; i++)
        assert_ok(commit(store, i % 2, i / 2, &err));
    store_close(store);
    assert_ok(store_load(path, &data, &err));
    assert_int_equal(data.hosts.count, 2);
    assert_string_equal(data.hosts.items[1].name, "milan #2");
    assert_int_equal(data.series.count, 4);
}

static void joined_files_stay_apart_under_the_stricter_gate(void **state)
{
    SCOPED(mem_free) char *first = make_file(4, "b", "10");
    SCOPED(mem_free) char *second = make_file(8, "c", "2");
    SCOPED(strlist_release) struct strlist paths = {0};
    SCOPED(dataset_release) struct dataset data = {0}, twice = {0};
    struct error err;

    (void)state;
    strlist_add_all(&paths, first, second, NULL);
    assert_ok(store_load_joined(&paths, &data, &err));
    assert_contains(data.hosts.items[1].name, second);
    assert_string_equal(strmap_get(&data.facts, FACT_FAIL_ABOVE), "2");
    assert_int_equal(data.samples.count, 7 + 15);
    for (size_t i = 0; i < data.samples.count; i++) {
        const struct sample *sample = &data.samples.items[i];
        const uint32_t host = data.cases.items[data.series.items[sample->series].case_index].host;

        assert_int_equal(host, i >= 7);
        assert_true(sample->variant == 0 || sample->variant == host + 1);
    }
    strlist_add(&paths, first);
    assert_false(store_load_joined(&paths, &twice, &err));
    assert_contains(err.message, "the same run");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(complete_rounds_come_back_exactly),
        cmocka_unit_test(what_was_set_aside_is_hidden_until_it_is_swapped_in),
        cmocka_unit_test(notes_keep_to_their_cases_and_a_lost_target_is_told),
        cmocka_unit_test(a_resume_recalls_where_it_was),
        cmocka_unit_test(one_writer_and_any_readers),
        cmocka_unit_test(a_kill_or_a_full_disk_loses_no_commit),
        cmocka_unit_test(a_deleted_file_s_log_stays_out_of_its_namesake),
        cmocka_unit_test(damage_is_never_a_result),
        cmocka_unit_test(hosts_of_one_name_are_never_pooled),
        cmocka_unit_test(joined_files_stay_apart_under_the_stricter_gate),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
