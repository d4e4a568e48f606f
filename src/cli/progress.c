#include "cli/progress.h"

#include <math.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/console.h"

#define WIPE "\r\033[K"

/* Drawing costs the terminal CPU time, which the next trial could feel. */
static const double redraw_every_s = 0.25;

static void wipe(struct progress_line *line)
{
    if (line->is_drawn)
        fd_write_all(STDERR_FILENO, WIPE, sizeof WIPE - 1);
    line->is_drawn = false;
}

static void describe_host(struct buf *out, const struct progress *progress, bool is_alone)
{
    buf_printf(out, "%s %u", is_alone ? "round" : progress->host, progress->round);
    if (progress->rounds)
        buf_printf(out, is_alone ? " of %u" : "/%u", progress->rounds);
    if (is_alone && progress->variant)
        buf_printf(out, " (%s)", progress->variant);
    if (progress->widest_pct > 0 && isfinite(progress->widest_pct))
        buf_printf(out, is_alone ? ", precision %.2f%%" : " (%.2f%%)", progress->widest_pct);
}

/* The time left comes first, so that a narrow terminal keeps it. */
static void describe(struct buf *out, const struct progress_line *line)
{
    double left = -1;

    for (size_t i = 0; i < line->hosts.count; i++)
        left = fmax(left, line->hosts.items[i].latest.seconds_left);
    if (left >= 0) {
        buf_puts(out, line->hosts.items[0].latest.rounds ? "about " : "at most ");
        format_duration(out, fmax(1, ceil(left)));
        buf_puts(out, " left: ");
    }
    for (size_t i = 0; i < line->hosts.count; i++) {
        buf_puts(out, i ? ", " : "");
        describe_host(out, &line->hosts.items[i].latest, line->hosts.count == 1);
    }
}

static void draw(struct progress_line *line, const char *text)
{
    SCOPED(buf_release) struct buf screen = {0};
    struct winsize window;
    const bool has_size = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    size_t size = sizeof WIPE - 1 + (has_size ? window.ws_col : CONSOLE_COLUMNS) - 1;

    buf_puts(&screen, WIPE);
    text_printable(&screen, text, false);
    if (size > screen.size)
        size = screen.size;
    while ((screen.data[size] & 0xc0) == 0x80)
        size--;
    fd_write_all(STDERR_FILENO, screen.data, size);
    line->is_drawn = true;
    line->drawn_at = clock_now();
}

static struct host_progress *host_named(struct progress_line *line, const char *name)
{
    for (size_t i = 0; i < line->hosts.count; i++) {
        if (text_equal(line->hosts.items[i].host, name))
            return &line->hosts.items[i];
    }
    struct host_progress *added = VEC_ADD(&line->hosts);
    added->host = text_copy(name);
    return added;
}

static void on_progress(void *context, const struct progress *progress)
{
    struct progress_line *line = context;

    pthread_mutex_lock(&line->mutex);
    struct host_progress *host = host_named(line, progress->host ? progress->host : "");
    text_assign(&host->variant, progress->variant);
    host->latest = *progress;
    host->latest.host = host->host;
    host->latest.variant = host->variant;
    if (!line->is_drawn || clock_now() - line->drawn_at >= redraw_every_s) {
        SCOPED(buf_release) struct buf text = {0};

        describe(&text, line);
        draw(line, buf_str(&text));
    }
    pthread_mutex_unlock(&line->mutex);
}

static void on_say(void *context, const char *text)
{
    struct progress_line *line = context;

    pthread_mutex_lock(&line->mutex);
    wipe(line);
    console_say("%s", text);
    pthread_mutex_unlock(&line->mutex);
}

void progress_tell(void *context, const char *text, bool is_passing)
{
    struct progress_line *line = context;

    if (is_passing && line->observer.progress) {
        draw(line, text);
    } else if (!is_passing || clock_now() - line->told_at >= 60) {
        on_say(line, text);
        line->told_at = clock_now();
    }
}

void progress_start(struct progress_line *line)
{
    *line = (struct progress_line){
        .observer = {console_is_terminal(STDERR_FILENO) ? on_progress : NULL, on_say, line},
    };
    pthread_mutex_init(&line->mutex, NULL);
}

void progress_stop(struct progress_line *line)
{
    wipe(line);
    for (size_t i = 0; i < line->hosts.count; i++) {
        free(line->hosts.items[i].host);
        free(line->hosts.items[i].variant);
    }
    free(line->hosts.items);
    pthread_mutex_destroy(&line->mutex);
}
