#include "cli/status_process.h"

#include <math.h>

#include "base/text.h"
#include "cli/console.h"
#include "mitigation/state/task.h"
#include "report/numbers.h"
#include "rounds/live_process.h"

static const double watch_s = 1;
enum { COLUMN = 22 };

/* How many of its threads are in that state. */
static size_t threads_with(const struct live_process *process, const struct finding *finding,
                           enum state state)
{
    size_t count = 0;

    for (size_t i = 0; i < process->threads.count; i++)
        count +=
            task_effective_state(finding, task_position(process->threads.items[i],
                                                        finding->row->process_switch)) == state;
    return count;
}

static json_t *as_object(pid_t pid, const struct live_process *process,
                         const struct machine_state *machine)
{
    json_t *paid = json_array(), *unknown = json_array();

    for (size_t i = 0; i < machine->findings.count; i++) {
        const struct finding *finding = &machine->findings.items[i];
        const size_t threads = threads_with(process, finding, STATE_ON);

        if (threads)
            json_array_append_new(
                paid, json_pack("{ss sI}", "id", finding->row->id, "threads", (json_int_t)threads));
        else if (threads_with(process, finding, STATE_UNKNOWN))
            json_array_append_new(unknown, json_string(finding->row->id));
    }
    return json_pack("{si s{si so sI so so so s{so so so so}}}", "schema", 1, "process", "pid", pid,
                     "name", json_of_text(process->name), "threads",
                     (json_int_t)process->threads.count, "pays_for", paid, "unknown", unknown,
                     "seconds", json_of_number(process->seconds), "per_second", "cpu_s",
                     json_of_number(process->cpu_s), "syscalls", json_of_number(process->syscalls),
                     "context_switches", json_of_number(process->context_switches), "page_faults",
                     json_of_number(process->page_faults));
}

static void write_mitigations(struct buf *out, const struct live_process *process,
                              const struct machine_state *machine)
{
    SCOPED(buf_release) struct buf unknown = {0};

    buf_puts(out, "\nIt pays for\n");
    for (size_t i = 0; i < machine->findings.count; i++) {
        const struct finding *finding = &machine->findings.items[i];
        const size_t threads = threads_with(process, finding, STATE_ON);
        SCOPED(buf_release) struct buf line = {0};

        if (!threads && threads_with(process, finding, STATE_UNKNOWN))
            buf_printf(&unknown, "%s%s", unknown.size ? ", " : "Unknown: ", finding->row->id);
        if (!threads)
            continue;
        buf_puts(&line, finding->row->title);
        if (threads < process->threads.count)
            buf_printf(&line, ", in %zu of its threads", threads);
        else if (finding->state == STATE_OPT_IN)
            buf_puts(&line, ", which is not on for every process");
        buf_printf(out, "  %s ", finding->row->id);
        console_wrap(out, COLUMN, buf_str(&line));
    }
    if (unknown.size)
        console_wrap(out, 2, buf_str(&unknown));
}

static void write_rate(struct buf *out, const char *name, double rate)
{
    buf_printf(out, "  %s ", name);
    console_wrap(out, COLUMN,
                 isnan(rate) ? "unknown: counting them needs root, and tracefs mounted"
                             : say_number(rate, 3).text);
}

int status_show_process(pid_t pid, const struct machine_state *machine, bool as_json)
{
    SCOPED(live_process_release) struct live_process process = {0};
    SCOPED(buf_release) struct buf out = {0};
    struct error err;

    if (!live_process_watch(pid, watch_s, &process, &err))
        return console_fail(&err);
    if (as_json)
        return console_print_json(as_object(pid, &process, machine));
    buf_printf(&out, "Process %d (", pid);
    text_printable(&out, process.name ? process.name : "", false);
    buf_printf(&out, "), with %zu thread%s\n", process.threads.count,
               plural(process.threads.count));
    write_mitigations(&out, &process, machine);
    buf_puts(&out, "\nIn a second\n");
    write_rate(&out, "CPU seconds", process.cpu_s);
    write_rate(&out, "system calls", process.syscalls);
    write_rate(&out, "context switches", process.context_switches);
    write_rate(&out, "page faults", process.page_faults);
    buf_putc(&out, '\n');
    console_wrap(&out, 0, "These rates predict no cost. To measure one, use 'ktoll run --server'.");
    return console_print(&out);
}
