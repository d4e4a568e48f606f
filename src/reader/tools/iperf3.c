/* iperf3's closing summary, as text or with -J. The throughput is what the receiver got. */
#include <math.h>

#include "base/text.h"
#include "reader/patterns/grammar.h"
#include "reader/prefix.h"
#include "reader/text/scan.h"
#include "reader/tools/documents.h"

#define HELD_AT_TARGET 0.95

static const struct metric throughput = LEADING_RATE("throughput", "Mbit/s");

/* The streams of one direction. */
struct flow {
    struct result result;
    char *first_stream;
    unsigned streams;
    bool is_summed;
};

struct log {
    struct sink *sink;
    struct flow flows[2]; /* from the client, and with --bidir to it */
    size_t open_line;     /* of a test that has given no summary yet, or 0 */
    double target;        /* a stream's bits a second, if -V printed a limit; or 0 */
    bool is_reverse, is_echo;
};

static void describe(struct run *run, const char *protocol, double streams, const char *direction)
{
    strmap_set(&run->params, "protocol", protocol);
    if (streams > 0)
        strmap_setf(&run->params, "streams", "%g", streams);
    if (direction)
        strmap_set(&run->params, "direction", direction);
}

static void check_target(struct sink *sink, double bits, double target)
{
    if (target > 0 && bits >= HELD_AT_TARGET * target)
        sink->warn(sink, NOTE_CAPPED, "iperf3 held the rate that -b set; -b 0 lifts the limit");
}

static bool finish_flow(struct flow *flow, bool ok, struct error *err)
{
    if (flow->result.sink) {
        ok = ok && result_finish(&flow->result, err);
        result_release(&flow->result);
    }
    mem_free(&flow->first_stream);
    *flow = (struct flow){0};
    return ok;
}

static bool finish(struct log *log, bool ok, struct error *err)
{
    ok = finish_flow(&log->flows[1], finish_flow(&log->flows[0], ok, err), err);
    if (ok && log->open_line)
        log->sink->reject(log->sink, log->open_line, "it has no summary of what was received");
    *log = (struct log){.sink = log->sink};
    return ok;
}

/* `captures` are the stream, its role and its rate. */
static bool read_summary(struct log *log, const char *content, const struct captures *captures,
                         size_t line, struct error *err)
{
    SCOPED(mem_free) char *stream = capture_text(&captures->items[0]);
    SCOPED(mem_free) char *role = capture_text(&captures->items[1]);
    const bool is_back = scan_after(role, "[rx-c") || scan_after(role, "[tx-s");
    const bool is_udp = scan_find(content, "%)") != NULL;
    struct flow *flow = &log->flows[is_back];

    if ((flow->is_summed || text_equal(flow->first_stream, stream)) &&
        !finish_flow(flow, true, err))
        return false;
    if (!flow->first_stream)
        *flow = (struct flow){result_start("iperf3", line, log->sink), text_copy(stream)};
    flow->is_summed = scan_after(stream, "sum") != NULL;
    flow->streams += !flow->is_summed;
    flow->result.fault[0] = '\0';
    if (flow->streams > 1 && !flow->is_summed)
        fault_keep(flow->result.fault, "its streams have no [SUM] line");
    result_add_capture(&flow->result, &throughput, &captures->items[2]);
    describe(&flow->result.run, is_udp ? "UDP" : "TCP", flow->streams,
             *role             ? (is_back ? "bidir-reverse" : "bidir")
             : log->is_reverse ? "reverse"
                               : NULL);

    const struct reading *rate = readings_primary(&flow->result.run.readings);
    if (rate && !flow->is_summed)
        check_target(log->sink, rate->value * 1e6, log->target);
    if (is_udp && log->target == 0)
        log->sink->warn(log->sink, NOTE_CAPPED,
                        "iperf3 sends UDP no faster than -b; with -J it says what that was");
    log->open_line = 0;
    return true;
}

static bool read_text(struct lines *lines, struct sink *sink, struct error *err)
{
    struct log log = {.sink = sink};
    struct captures captures;
    bool ok = true;

    for (const char *content; ok && (content = prefix_next_content(lines));) {
        if (scan_after(content, "connecting to host") ||
            (!log.is_echo && scan_after(content, "accepted connection from"))) {
            ok = finish(&log, ok, err);
            log.open_line = lines->number;
        }
        if (!log.open_line && scan_after(content, "iperf3: error"))
            sink->reject(sink, lines->number, content);
        scan_value(content, "target bitrate:", &log.target);
        log.is_reverse |= scan_after(content, "reverse mode") != NULL;
        log.is_echo |= scan_after(content, "server output:") != NULL;
        if (ok && !log.is_echo &&
            pattern_match("[~{stream}]{role} {} sec <> {} <rate ?>{*} receiver", content,
                          &captures))
            ok = read_summary(&log, content, &captures, lines->number, err);
    }
    return finish(&log, ok, err);
}

static bool read_sum(const json_t *settings, const json_t *sum, const char *direction, size_t line,
                     struct sink *sink, struct error *err)
{
    SCOPED(result_release) struct result result = result_start("iperf3", line, sink);
    const char *protocol = json_string_value(json_object_get(settings, "protocol"));
    const double streams = document_number(settings, "num_streams");
    const double target = document_number(settings, "target_bitrate") * streams;
    const double bits = document_number(sum, "bits_per_second");

    describe(&result.run, protocol ? protocol : "TCP", streams, direction);
    if (!isnan(bits))
        readings_add(&result.run.readings, &throughput, bits / 1e6);
    check_target(sink, bits, target);
    return result_finish(&result, err);
}

static bool read_document(void *context, json_t *document, size_t line, struct error *err)
{
    struct sink *sink = context;
    const json_t *settings = json_object_get(json_object_get(document, "start"), "test_start");
    const json_t *end = json_object_get(document, "end");
    const json_t *back = json_object_get(end, "sum_received_bidir_reverse");
    const char *failure = json_string_value(json_object_get(document, "error"));
    const char *direction = document_number(settings, "reverse") > 0 ? "reverse" : NULL;

    if (failure || !json_object_get(end, "sum_received")) {
        sink->reject(sink, line, failure ? failure : "it has no summary of what was received");
        return true;
    }
    return read_sum(settings, json_object_get(end, "sum_received"), back ? "bidir" : direction,
                    line, sink, err) &&
           (!back || read_sum(settings, back, "bidir-reverse", line, sink, err));
}

static bool read_iperf3(struct lines *lines, struct sink *sink, struct error *err)
{
    const struct document_reader reader = {.document = read_document, .context = sink};

    return documents_have(lines, "\"connected\" :") ? documents_read(lines, &reader, sink, err)
                                                    : read_text(lines, sink, err);
}

const struct format format_iperf3 = {
    "iperf3",
    .read = read_iperf3,
    .marks = PATTERNS("connecting to host {},port <>", "[{*} sec <> {} <> {}/sec{*} receiver",
                      "{*}version\":~\"iperf 3", "iperf3: error"),
};
