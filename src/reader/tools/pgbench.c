/* pgbench's summary. An aborted run prints one too, so the errors around it matter. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "reader/prefix.h"
#include "reader/text/number.h"
#include "reader/text/scan.h"
#include "reader/tools/tool.h"

/* In the order in which a run prints them. */
enum stage { NOTHING, BANNER, VACUUM, RUNNING, SUMMARY, RESULT };

static const struct setting {
    const char *words, *param;
} settings[] = {
    {"transaction type:", "script"},
    {"scaling factor:", "scale"},
    {"query mode:", "query-mode"},
    {"number of clients:", "clients"},
};

struct log {
    struct run run;
    enum stage stage;
    double tps, tps_with_connecting, latency_ms, failed; /* NAN until printed */
    double progress_s, planned;
    bool has_settings, rate_is_fixed;
    char fault[FAULT_BYTES];
};

static void log_reset(struct log *log, size_t line)
{
    run_release(&log->run);
    *log = (struct log){.run = run_start("pgbench", line)};
    log->tps = log->tps_with_connecting = log->latency_ms = log->failed = NAN;
}

static bool finish(struct log *log, size_t next_line, struct sink *sink, struct error *err)
{
    struct run *run = &log->run;
    const double tps = isnan(log->tps) && !log->has_settings ? log->tps_with_connecting : log->tps;
    bool ok = true;

    if (isnan(tps) && log->stage != NOTHING)
        fault_keep(log->fault, "the log ends before its summary is complete");
    if (!log->rate_is_fixed && run->units + fmax(log->failed, 0) < log->planned)
        fault_keep(log->fault, "it processed fewer transactions than it was asked to");
    if (log->fault[0]) {
        sink->reject(sink, run->line, log->fault);
    } else if (log->stage == RESULT) {
        run_add_rate(run, "tps", "1/s", tps);
        run_add_time(run, "latency_mean", log->latency_ms > 0 ? log->latency_ms / 1000 : NAN);
        run_add_amount(run, "errors", "", log->failed);
        run->seconds = tps > 0 ? run->units / tps : 0;
        ok = run_finish_rated(run, "tps", log->rate_is_fixed, sink, err);
    }
    log_reset(log, next_line);
    return ok;
}

static bool is_banner(const char *content)
{
    const char *version = scan_after(content, "pgbench (");

    return version && isdigit((unsigned char)*version);
}

static bool is_result(const char *content)
{
    return scan_after(content, "tps =") && scan_find(content, "connection");
}

static bool is_progress(const char *content)
{
    return scan_after(content, "progress:") && scan_find(content, "tps, lat");
}

static bool is_failure(const char *content)
{
    return scan_after(content, "pgbench: error:") || scan_after(content, "pgbench: fatal:") ||
           scan_after(content, "connection to database") ||
           (scan_after(content, "client") && scan_find(content, "aborted"));
}

/* The stage that a line belongs to, and whether it shows that another run has begun. */
static enum stage stage_of(struct log *log, const char *content, bool *is_new_run)
{
    enum stage stage = NOTHING;
    double seconds;

    if (is_banner(content))
        stage = BANNER;
    else if (scan_after(content, "starting vacuum"))
        stage = VACUUM;
    else if (scan_after(content, "transaction type:"))
        stage = SUMMARY;
    *is_new_run = stage != NOTHING && log->stage >= stage;
    if (is_progress(content) && scan_value(content, "progress:", &seconds)) {
        *is_new_run = log->stage > RUNNING || seconds < log->progress_s;
        log->progress_s = seconds;
        return RUNNING;
    }
    if (is_failure(content)) {
        *is_new_run = log->stage > RUNNING;
        return RUNNING;
    }
    if (is_result(content)) {
        const bool is_first = scan_find(content, "including connections");

        *is_new_run = !isnan(log->tps) || (is_first && !isnan(log->tps_with_connecting));
        return RESULT;
    }
    /* Newer versions print the banner after the vacuum when both streams share a file. */
    if (stage == BANNER && log->stage == VACUUM)
        *is_new_run = false;
    return stage;
}

static void read_setting(struct log *log, const char *content)
{
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const char *value = scan_after(content, settings[i].words);

        if (!value)
            continue;
        /* 9.6 turned "SELECT only" into "<builtin: select only>". */
        const char *builtin = scan_after(value, "<builtin:");
        char name[FAULT_BYTES] = "";
        fault_keep(name, builtin ? builtin : value);
        size_t size = strlen(name);
        while (size > 0 && strchr("> \t", name[size - 1]))
            name[--size] = '\0';
        while (size-- > 0)
            name[size] = (char)tolower((unsigned char)name[size]);
        strmap_set(&log->run.params, settings[i].param, name);
        log->has_settings = true;
    }
}

static void read_figures(struct log *log, const char *content)
{
    const char *rest;

    if (is_result(content)) {
        const bool with_connecting = scan_find(content, "including connections");

        scan_value(content, "tps =", with_connecting ? &log->tps_with_connecting : &log->tps);
    } else if ((rest = scan_after(content, "number of transactions actually processed:"))) {
        if (number_scan(&rest, LONE_GROUPS, &log->run.units))
            scan_value(rest, "/", &log->planned);
    } else if (scan_after(content, "rate limit schedule lag")) {
        log->rate_is_fixed = true;
    } else if (!scan_value(content, "number of failed transactions:", &log->failed) &&
               !scan_value(content, "latency average =", &log->latency_ms) &&
               !scan_value(content, "latency average:", &log->latency_ms)) {
        read_setting(log, content);
    }
}

static bool read_pgbench(struct lines *lines, struct sink *sink, struct error *err)
{
    struct log log = {0};
    bool ok = true;

    log_reset(&log, 1);
    for (const char *content; ok && (content = prefix_next_content(lines));) {
        bool is_new_run;

        if (!is_progress(content) && scan_find(content, "run was aborted")) {
            fault_keep(log.fault, content);
            continue;
        }
        const enum stage stage = stage_of(&log, content, &is_new_run);
        if (is_new_run)
            ok = finish(&log, lines->number, sink, err);
        if (stage != NOTHING)
            log.stage = stage;
        if (is_failure(content))
            fault_keep(log.fault, content);
        else if (stage != RUNNING)
            read_figures(&log, content);
    }
    ok = ok && finish(&log, 0, sink, err);
    run_release(&log.run);
    return ok;
}

static bool recognises(const char *content)
{
    return is_banner(content) || is_result(content) || is_progress(content) ||
           scan_after(content, "starting vacuum...") || scan_after(content, "transaction type:") ||
           scan_after(content, "pgbench: error:");
}

const struct format format_pgbench = {"pgbench", recognises, read_pgbench};
