/* The real agent, through the link. Its knobs here are plain files in a scratch folder. */
#include "support/test.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"
#include "link/files.h"
#include "link/jobs.h"

struct fixture {
    struct child guardian;
    int channel;
    struct link *link;
    char *dir, *file;
};

static void start_agent(struct fixture *f, double lease_s)
{
    SCOPED(mem_free) char *program = test_build_path("ktoll-agent");
    SCOPED(strlist_release) struct strlist argv = {0};
    struct error err;
    int ends[2];

    strlist_add(&argv, program);
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    const struct child_setup setup = {&argv, ends[1], ends[1], STDERR_FILENO, .own_session = true};
    assert_ok(child_start(&setup, &f->guardian, &err));
    close(ends[1]);
    f->channel = ends[0];
    assert_ok(link_open(f->channel, f->channel, 60, lease_s, &f->link, &err));
}

static void stop_agent(struct fixture *f)
{
    link_close(f->link, &(struct error){0});
    f->link = NULL;
    fd_close(&f->channel);
    assert_true(child_wait(&f->guardian, 60));
}

static int set_up(void **state)
{
    struct fixture *f = mem_new(1, sizeof *f);

    f->dir = test_scratch_dir();
    f->file = text_format("%s/file", f->dir);
    start_agent(f, 0);
    *state = f;
    return 0;
}

static int tear_down(void **state)
{
    struct fixture *f = *state;

    stop_agent(f);
    free(f->dir);
    free(f->file);
    free(f);
    return 0;
}

static struct job shell_job(const struct fixture *f, const char *line)
{
    struct job job = {.dir = text_copy(f->dir), .output = text_copy(f->file)};

    strlist_add_all(&job.argv, "sh", "-c", line, NULL);
    return job;
}

static void assert_file_holds(const char *path, const char *wanted)
{
    SCOPED(buf_release) struct buf text = {0};
    struct error err;

    assert_ok(file_read(path, 1 << 20, &text, &err));
    assert_string_equal(buf_str(&text), wanted);
}

static pid_t pid_in(const char *path)
{
    SCOPED(buf_release) struct buf text = {0};
    struct error err;

    assert_ok(file_read(path, 64, &text, &err));
    const pid_t pid = (pid_t)strtol(buf_str(&text), NULL, 10);
    assert_true(pid > 1);
    return pid;
}

static void large_files_travel_whole(void **state)
{
    enum { SIZE = 9 << 20 };
    const struct fixture *f = *state;
    SCOPED(mem_free) char *bytes = mem_new(SIZE, 1);
    SCOPED(buf_release) struct buf back = {0};
    struct error err;

    for (size_t i = 0; i < SIZE; i++)
        bytes[i] = (char)(i % 251);
    assert_ok(link_write(f->link, f->file, bytes, SIZE, 0400, 0, &err));
    assert_ok(link_read(f->link, f->file, SIZE_MAX, &back, &err));
    assert_int_equal(back.size, SIZE);
    assert_true(memcmp(back.data, bytes, SIZE) == 0);
    buf_truncate(&back, 0);
    assert_ok(link_read_tail(f->link, f->file, 10, &back, &err));
    assert_memory_equal(back.data, bytes + SIZE - 10, 10);
    assert_ok(link_remove(f->link, f->file, &err));
    assert_false(link_read(f->link, f->file, 1, &back, &err));
    assert_int_equal(errno, ENOENT);
}

static void a_job_gets_what_it_asked_for(void **state)
{
    const struct fixture *f = *state;
    SCOPED(job_release)
    struct job job = shell_job(f, "echo \"$A,${HOME-none},$1\"; nproc; ls file; "
                                  "ls -l /proc/$$/fd | grep -c -e journal -e signalfd; exit 9");
    SCOPED(job_result_release) struct job_result result = {0};
    struct error err;

    strlist_add_all(&job.argv, "name", "a 'b\n", NULL);
    strlist_add_all(&job.env, "A=first", "A=x=y", "HOME", "OMP_NUM_THREADS", NULL);
    job.cpus = text_format("%ld", strtol(link_facts(f->link)->cpus, NULL, 10));
    assert_ok(link_run(f->link, &job, 1, NULL, &result, NULL, &err));
    assert_int_equal(result.end, JOB_EXITED);
    assert_int_equal(result.status, 9);
    assert_file_holds(f->file, "x=y,none,a 'b\n\n1\nfile\n0\n");
}

static void a_filter_is_seen_in_the_job_and_not_in_the_next(void **state)
{
    const struct fixture *f = *state;
    SCOPED(job_release) struct job job = shell_job(f, ":");
    SCOPED(job_result_release) struct job_result with = {0};
    SCOPED(job_result_release) struct job_result without = {0};
    struct error err;

    job.switches[SWITCH_SECCOMP] = SWITCH_ON;
    assert_ok(link_run(f->link, &job, 1, NULL, &with, NULL, &err));
    assert_contains(with.task_state, "Seccomp: 2\n");
    job.switches[SWITCH_SECCOMP] = SWITCH_INHERIT;
    assert_ok(link_run(f->link, &job, 1, NULL, &without, NULL, &err));
    /* The lines on Landlock come last, and only they tell a job from the agent. */
    const char *inherited = link_facts(f->link)->task_state;
    assert_memory_equal(without.task_state, inherited,
                        (size_t)(strstr(inherited, "Landlock") - inherited));
}

static void an_orphan_is_counted_and_a_daemon_is_killed(void **state)
{
    enum { BYTES = 64 << 20 };
    const struct fixture *f = *state;
    SCOPED(job_release)
    struct job job =
        shell_job(f, "(dd if=/dev/zero of=/dev/null bs=64M count=1 status=none 3>&1 &) | cat\n"
                     "setsid sleep 1000 & echo $!");
    SCOPED(job_result_release) struct job_result result = {0};
    struct error err;

    assert_ok(link_run(f->link, &job, 1, NULL, &result, NULL, &err));
    assert_true(result.usage.max_rss_bytes >= BYTES);
    assert_true(result.leftovers >= 1);
    assert_int_equal(kill(pid_in(f->file), 0), -1);
}

static void a_job_that_hangs_times_out(void **state)
{
    const struct fixture *f = *state;
    SCOPED(job_release) struct job job = shell_job(f, "exec sleep 1000");
    struct error err;

    job.timeout_s = 0.05;
    assert_false(link_run_step(f->link, &job, &err));
    assert_contains(err.message, "timed out after 50 ms");
}

static char state_of(pid_t pid)
{
    SCOPED(mem_free) char *path = text_format("/proc/%d/status", pid);
    SCOPED(buf_release) struct buf text = {0};
    struct error err;

    assert_ok(file_read(path, 1 << 20, &text, &err));
    SCOPED(mem_free) char *state = text_field(buf_str(&text), "State");
    return state[0];
}

static pid_t spawn_daemon(const struct fixture *f)
{
    SCOPED(job_release) struct job job = shell_job(f, "setsid sleep 1000 & echo $!");
    SCOPED(job_result_release) struct job_result result = {0};
    struct error err;

    assert_ok(link_spawn(f->link, "server", &job, &err));
    assert_ok(link_wait(f->link, "server", 60, &result, &err));
    assert_true(job_succeeded(&result));
    return pid_in(f->file);
}

static void a_named_group_keeps_freezes_and_kills_its_daemons(void **state)
{
    const struct fixture *f = *state;
    SCOPED(strlist_release) struct strlist states = {0};
    const pid_t daemon = spawn_daemon(f);
    struct error err;
    uint32_t threads;

    assert_ok(link_freeze(f->link, "server", true, &err));
    for (int i = 0; i < 3000 && state_of(daemon) != 'T'; i++)
        usleep(10000);
    assert_int_equal(state_of(daemon), 'T');
    assert_ok(link_thread_states(f->link, "server", &states, &threads, &err));
    assert_int_equal(threads, 1);
    assert_ok(link_freeze(f->link, "server", false, &err));
    assert_int_not_equal(state_of(daemon), 'T');
    assert_ok(link_kill(f->link, "server", SIGTERM, 1, &err));
    assert_int_equal(kill(daemon, 0), -1);
}

static bool set_knob(struct link *link, const char *path, struct error *err)
{
    SCOPED(strlist_release) struct strlist paths = {0};
    SCOPED(strlist_release) struct strlist values = {0};

    strlist_add(&paths, path);
    strlist_add(&values, "new");
    return link_set_knobs(link, &paths, &values, err);
}

static char *changed_knob(const struct fixture *f)
{
    char *path = text_format("%s/knob", f->dir);
    struct error err;

    assert_ok(file_write(path, "a [old] b \n", 11, 0600, &err));
    assert_ok(set_knob(f->link, path, &err));
    assert_file_holds(path, "new\n");
    return path;
}

static void a_knob_is_restored_and_has_one_owner(void **state)
{
    const struct fixture *f = *state;
    SCOPED(mem_free) char *knob = changed_knob(f);
    struct fixture second = {0};
    struct error err;

    start_agent(&second, 0);
    assert_file_holds(knob, "new\n");
    assert_false(set_knob(second.link, knob, &err));
    assert_contains(err.message, "another ktoll");
    stop_agent(&second);
    assert_ok(link_restore_knobs(f->link, &err));
    assert_file_holds(knob, "a [old] b \n");
}

static void a_lapsed_lease_puts_everything_back(void **state)
{
    struct fixture *f = *state;
    SCOPED(mem_free) char *knob = changed_knob(f);
    SCOPED(message_release) struct message lease = link_request("lease");
    const pid_t daemon = spawn_daemon(f);
    struct error err;

    assert_ok(link_remove_at_exit(f->link, f->file, &err));
    message_add_real(&lease, "seconds", 0.05);
    assert_ok(link_call(f->link, &lease, 60, NULL, &err));
    assert_true(child_wait(&f->guardian, 60));
    assert_file_holds(knob, "a [old] b \n");
    assert_int_equal(kill(daemon, 0), -1);
    assert_int_equal(access(f->file, F_OK), -1);
}

static void the_next_agent_undoes_what_a_killed_one_left(void **state)
{
    struct fixture *f = *state;
    SCOPED(mem_free) char *knob = changed_knob(f);
    char byte;

    /* The guardian leads a process group that holds the agent too. */
    assert_int_equal(kill(-f->guardian.pid, SIGKILL), 0);
    assert_true(read(f->channel, &byte, 1) <= 0);
    stop_agent(f);
    /* Its lock may outlast its socket by a moment. */
    usleep(100000);
    start_agent(f, 0);
    assert_file_holds(knob, "a [old] b \n");
}

/* Two jobs that compute, and log their name as they go. */
static struct turns_result take_turns(const struct fixture *f, enum freezer freezer,
                                      const char *prefix)
{
    const struct turns turns = {.style = TURNS_SLICED, .slice_s = 0.005, .freezer = freezer};
    SCOPED(mem_free) char *program = test_build_path("tests/subject");
    struct job jobs[2] = {0};
    struct job_result results[2];
    struct turns_result overall;
    struct error err;

    for (size_t i = 0; i < 2; i++) {
        strlist_split(&jobs[i].argv, prefix, " ");
        strlist_add_all(&jobs[i].argv, program, "log", i ? "b" : "a", f->file, NULL);
    }
    assert_ok(link_run(f->link, jobs, 2, &turns, results, &overall, &err));
    for (size_t i = 0; i < 2; i++) {
        assert_true(overall.escaped || job_succeeded(&results[i]));
        /* Its turns must add up to the 0.1 s for which it computed. */
        assert_true(overall.escaped || results[i].wall_s >= 0.099);
        job_release(&jobs[i]);
        job_result_release(&results[i]);
    }
    return overall;
}

static void assert_log_alternates(const struct fixture *f)
{
    SCOPED(buf_release) struct buf log = {0};
    struct error err;

    assert_ok(file_read(f->file, 1 << 20, &log, &err));
    const char *first = strstr(buf_str(&log), "ab");
    assert_non_null(first);
    assert_non_null(strstr(first + 2, "ab"));
}

static void signals_slice_a_tree_and_notice_an_escape(void **state)
{
    const struct fixture *f = *state;

    assert_false(take_turns(f, FREEZER_SIGNALS, "").escaped);
    assert_log_alternates(f);
    assert_true(take_turns(f, FREEZER_SIGNALS, "setsid --wait").escaped);
}

static void a_cgroup_holds_what_signals_cannot(void **state)
{
    const struct fixture *f = *state;
    const struct turns_result overall = take_turns(f, FREEZER_AUTO, "setsid --wait");

    if (overall.freezer != FREEZER_CGROUP) {
        test_cannot_run("no cgroup2 group is delegated to this user");
        return;
    }
    assert_false(overall.escaped);
    assert_log_alternates(f);
}

#define WITH_AGENT(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_AGENT(large_files_travel_whole),
        WITH_AGENT(a_job_gets_what_it_asked_for),
        WITH_AGENT(a_filter_is_seen_in_the_job_and_not_in_the_next),
        WITH_AGENT(an_orphan_is_counted_and_a_daemon_is_killed),
        WITH_AGENT(a_job_that_hangs_times_out),
        WITH_AGENT(a_named_group_keeps_freezes_and_kills_its_daemons),
        WITH_AGENT(signals_slice_a_tree_and_notice_an_escape),
        WITH_AGENT(a_cgroup_holds_what_signals_cannot),
        WITH_AGENT(a_knob_is_restored_and_has_one_owner),
        WITH_AGENT(a_lapsed_lease_puts_everything_back),
        WITH_AGENT(the_next_agent_undoes_what_a_killed_one_left),
    };

    signal(SIGPIPE, SIG_IGN);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
