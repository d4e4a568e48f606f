/* The probe worker, paced as the agent paces it. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"
#include "mitigation/catalogue.h"
#include "protocol/pace.h"
#include "protocol/probe_table.h"
#include "support/test.h"

struct worker {
    struct child child;
    int socket;
};

static bool move_socket(void *context)
{
    return dup2(*(int *)context, PACE_FD) == PACE_FD && fcntl(PACE_FD, F_SETFD, 0) == 0;
}

static struct pace_record receive(const struct worker *worker)
{
    struct pace_record record;

    assert_int_equal(recv(worker->socket, &record, sizeof record, MSG_WAITALL), sizeof record);
    return record;
}

static struct worker start(const char *probe, const char *operations)
{
    SCOPED(mem_free) char *agent = test_build_path("ktoll-agent");
    SCOPED(strlist_release) struct strlist argv = {0};
    struct error err;
    struct worker worker;
    int ends[2];

    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    strlist_add_all(&argv, agent, "probe", probe, "--paced", "--no-lead-in", "--operations",
                    operations, NULL);
    const struct child_setup setup = {.argv = &argv,
                                      .input = -1,
                                      .output = -1,
                                      .errors = -1,
                                      .before_exec = move_socket,
                                      .context = &ends[1]};

    assert_ok(child_start(&setup, &worker.child, &err));
    close(ends[1]);
    worker.socket = ends[0];
    const struct pace_record ready = receive(&worker);

    assert_true(ready.units == 0 && ready.nanoseconds == 0);
    return worker;
}

static struct pace_record take_turn(const struct worker *worker)
{
    assert_int_equal(write(worker->socket, "", 1), 1);
    return receive(worker);
}

static int finish(struct worker *worker)
{
    close(worker->socket);
    assert_true(child_wait(&worker->child, 60));
    return worker->child.status;
}

static char *proc_field(pid_t pid, const char *file, const char *key)
{
    SCOPED(mem_free) char *path = text_format("/proc/%d/%s", pid, file);
    SCOPED(buf_release) struct buf text = {0};
    struct error err;

    if (!file_read(path, 1 << 16, &text, &err))
        test_cannot_run(err.message);
    return text_field(buf_str(&text), key);
}

static uint64_t proc_count(pid_t pid, const char *file, const char *key)
{
    SCOPED(mem_free) char *value = proc_field(pid, file, key);

    assert_non_null(value);
    return strtoull(value, NULL, 10);
}

static void every_probe_follows_the_pace(void **state)
{
    size_t count;
    const struct probe_info *probes = probe_all(&count);

    (void)state;
    for (size_t i = 0; i < count; i++) {
        struct worker worker = start(probes[i].name, "3");

        for (int turn = 0; turn < 2; turn++)
            assert_int_equal(take_turn(&worker).units, 3);
        assert_int_equal(finish(&worker), 0);
    }
}

static void probes_expose_catalogue_ids(void **state)
{
    size_t count;
    const struct probe_info *probes = probe_all(&count);

    (void)state;
    for (size_t i = 0; i < count; i++) {
        SCOPED(strlist_release) struct strlist ids = {0};

        strlist_split(&ids, probes[i].exposes, " ");
        assert_true(ids.count > 0);
        for (size_t k = 0; k < ids.count; k++)
            if (!catalogue_find(ids.items[k]))
                fail_msg("probe %s: no mitigation is called %s", probes[i].name, ids.items[k]);
    }
}

static void worker_sits_on_the_last_cpu(void **state)
{
    struct worker worker = start("switch", "1");
    SCOPED(mem_free) char *own = proc_field(getpid(), "status", "Cpus_allowed_list");
    SCOPED(mem_free) char *list = proc_field(worker.child.pid, "status", "Cpus_allowed_list");
    SCOPED(strlist_release) struct strlist numbers = {0};

    (void)state;
    strlist_split(&numbers, own, ",-");
    assert_string_equal(list, numbers.items[numbers.count - 1]);
    assert_int_equal(finish(&worker), 0);
}

static uint64_t switches_of(pid_t pid)
{
    return proc_count(pid, "status", "voluntary_ctxt_switches") +
           proc_count(pid, "status", "nonvoluntary_ctxt_switches");
}

static void round_trips_really_switch(void **state)
{
    static const char *const names[] = {"switch", "futex", "unix", "tcp"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct worker worker = start(names[i], "200");
        const uint64_t before = switches_of(worker.child.pid);

        take_turn(&worker);
        assert_true(switches_of(worker.child.pid) - before >= 199);
        assert_int_equal(finish(&worker), 0);
    }
}

static long faults_of_a_worker(const char *probe, const char *operations)
{
    struct rusage before, after;

    getrusage(RUSAGE_CHILDREN, &before);
    struct worker worker = start(probe, operations);

    take_turn(&worker);
    assert_int_equal(finish(&worker), 0);
    getrusage(RUSAGE_CHILDREN, &after);
    return after.ru_minflt - before.ru_minflt;
}

static void each_operation_faults_once(void **state)
{
    static const char *const names[] = {"page-fault", "mmap"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_in_range(faults_of_a_worker(names[i], "3001") - faults_of_a_worker(names[i], "1"),
                        2900, 3100);
}

/* The kernel counts the bytes: 64 for each operation, and a record for each turn. */
static uint64_t operations_done(const char *extra_pct, const char *operations, uint64_t turns)
{
    setenv(PROBE_EXTRA_WORK_VARIABLE, extra_pct, 1);
    struct worker worker = start("read-write", operations);
    const uint64_t before = proc_count(worker.child.pid, "io", "rchar");

    unsetenv(PROBE_EXTRA_WORK_VARIABLE);
    for (uint64_t turn = 0; turn < turns; turn++)
        assert_int_equal(take_turn(&worker).units, strtoull(operations, NULL, 10));
    const uint64_t bytes = proc_count(worker.child.pid, "io", "rchar") - before;

    assert_int_equal(finish(&worker), 0);
    return (bytes - turns) / 64;
}

static void extra_work_is_exact_and_not_counted(void **state)
{
    (void)state;
    assert_int_equal(operations_done("0", "500", 2), 1000);
    assert_int_equal(operations_done("1", "500", 2), 1010);
    assert_int_equal(operations_done("2.5%", "10", 8), 82);
}

static void a_failed_call_ends_the_worker(void **state)
{
    const struct rlimit none = {0};
    struct worker worker = start("pipe-create", "5");
    char byte;

    (void)state;
    assert_int_equal(prlimit(worker.child.pid, RLIMIT_NOFILE, &none, NULL), 0);
    assert_int_equal(write(worker.socket, "", 1), 1);
    assert_int_equal(read(worker.socket, &byte, 1), 0);
    assert_int_equal(finish(&worker), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_probe_follows_the_pace),
        cmocka_unit_test(probes_expose_catalogue_ids),
        cmocka_unit_test(worker_sits_on_the_last_cpu),
        cmocka_unit_test(round_trips_really_switch),
        cmocka_unit_test(each_operation_faults_once),
        cmocka_unit_test(extra_work_is_exact_and_not_counted),
        cmocka_unit_test(a_failed_call_ends_the_worker),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
