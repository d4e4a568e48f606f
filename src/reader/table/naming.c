#include "reader/table/naming.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "reader/text/scan.h"
#include "reader/text/unit.h"

#define RATES                                                                                  \
    "tps qps iops rps eps fps ops throughput bandwidth bw rate score speed nopm tpm tpmc ipc " \
    "flops mflops gflops mbps gbps pps kpps mpps lps lpm kops mops"
#define TIMES \
    "time times wall elapsed duration runtime walltime seconds secs ms us ns msec usec nsec"
/* Less is better as a count, but as a rate any of these may be the benchmark's own score. */
#define COSTS "cycles instructions faults switches migrations syscalls interrupts rss joules energy"
/* Alone each names a cost. Beside other words it may name a benchmark, as in "CPU Mark". */
#define RESOURCES "real user sys system memory physical cpu"
#define AMOUNTS "peak used usage utilization utilisation"
/* Less is better even for each second. */
#define FAULTS                                                                                 \
    "latency lat errors error failed failure failures retry retries misses miss stall stalls " \
    "drop drops loss abort aborts timeout timeouts"
#define REPEATS "run r rep repeat repetition iter iteration trial try round sample pass attempt"
#define JOINERS "-_=. #"
/* These go with a metric's name, and say nothing alone. */
#define FILLERS "total per second sec clock"
#define RANKS STATISTICS " p50 p75 p90 p95 p99 p999 95th 99th"
#define SURE_RATES "tps qps iops rps throughput bandwidth bw"
#define SURE_TIMES "latency latencies lat time duration elapsed"

static bool is_among(const char *word, size_t size, const char *words)
{
    while (*words) {
        const size_t length = strcspn(words, " ");

        if (length == size && strncasecmp(word, words, size) == 0)
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

bool name_is_among(const char *word, const char *words)
{
    return is_among(word, strlen(word), words);
}

/* How many of its words are among `words`, or with `wanted` false, are not. */
static size_t count_words(const char *name, const char *words, bool wanted)
{
    size_t count = 0;

    for (size_t size; *name; name += size ? size : 1) {
        for (size = 0; isalnum((unsigned char)name[size]);)
            size++;
        count += size > 0 && is_among(name, size, words) == wanted;
    }
    return count;
}

bool name_has_word(const char *name, const char *words)
{
    return count_words(name, words, true) > 0;
}

bool name_has_only(const char *name, const char *words)
{
    return name_has_word(name, words) && count_words(name, words, false) == 0;
}

char *name_folded(const char *name)
{
    SCOPED(mem_free) char *copy = text_copy(name);

    return text_format("%s", text_trim(text_lower(copy)));
}

size_t name_letters_at(const char *text)
{
    size_t count = 0;

    while (isalpha((unsigned char)text[count]))
        count++;
    return count;
}

/* "blocks/s", "per second", "reads_per_sec"; a cycle is a length of time too. */
static bool is_per_time(const char *text)
{
    static const char *const leads[] = {"/", "per ", "per_", "per-"};

    for (size_t i = 0; i < COUNT_OF(leads); i++) {
        for (const char *rest = text; (rest = scan_find(rest, leads[i]));) {
            if (is_among(rest, name_letters_at(rest),
                         "s sec second ms us ns min minute h hour cycle"))
                return true;
        }
    }
    return false;
}

/* "usecs/ops", "ns per op": a time, whatever it is divided by. */
static bool is_time_per(const char *text)
{
    const size_t size = strcspn(text, "/ _");
    SCOPED(mem_free) char *word = text_copy_n(text, size);
    const struct unit *unit = text[size] ? unit_find(word) : NULL;

    /* Before a slash, "m" is more often millions than minutes. */
    return unit && text_equal(unit->base, "s") && unit->factor <= 1 &&
           (text[size] == '/' || strncasecmp(text + size + 1, "per", 3) == 0);
}

bool name_is_quotient(const char *text)
{
    return is_per_time(text) || is_time_per(text);
}

bool name_says_better(const char *text, enum better better)
{
    static const char *const phrases[][4] = {
        [BETTER_LOWER] = {"lower is", "less is", "smaller is", "fewer is"},
        [BETTER_HIGHER] = {"higher is", "more is", "bigger is", "larger is"},
    };

    for (size_t i = 0; i < COUNT_OF(*phrases) && scan_find(text, "is better"); i++) {
        const char *rest = scan_find(text, phrases[better][i]);

        if (rest && scan_after(rest, "better"))
            return true;
    }
    return false;
}

/* True if exactly one of them holds. */
static bool decide(bool higher, bool lower, enum better *out)
{
    *out = higher && !lower ? BETTER_HIGHER : BETTER_LOWER;
    return higher != lower;
}

static bool says_outright(const char *text, enum better *out)
{
    return decide(name_says_better(text, BETTER_HIGHER), name_says_better(text, BETTER_LOWER), out);
}

bool name_tells_direction(const char *name, const char *unit, enum better *out)
{
    const struct unit *known = unit_find(unit);
    const bool higher = is_per_time(name) || is_per_time(unit) || name_has_word(name, RATES) ||
                        name_has_word(unit, RATES) || scan_find(name, "logical_read") ||
                        scan_find(name, "logical read");
    const bool names_cost = name_has_word(name, COSTS) ||
                            (name_has_word(name, RESOURCES) &&
                             name_has_only(name, RESOURCES " " AMOUNTS " " FILLERS " " RANKS));
    const bool lower = (known && text_equal(known->base, "s")) ||
                       name_has_word(name, TIMES " p50 p90 p95 p99") ||
                       name_has_word(unit, TIMES " " COSTS) || (names_cost && (known || !*unit));

    if (says_outright(name, out))
        return true;
    if (name_has_word(name, FAULTS) || name_is_among(name, "db_time db_cpu physical_reads") ||
        is_time_per(name) || is_time_per(unit))
        return decide(false, true, out);
    return decide(higher, lower || (higher && name_has_word(name, COSTS " " RESOURCES)), out);
}

bool row_name_tells_direction(const char *text, enum better *out)
{
    SCOPED(mem_free) char *name = text_copy(text);
    const char *unit = name_cut_unit(name);

    if (says_outright(text, out))
        return true;
    if (*unit)
        return name_tells_direction(name_has_word(name, FAULTS) ? name : "", unit, out);
    if (unit_find(name) ? name[1] : name_is_quotient(name) && *name != '/')
        return name_tells_direction(name, name, out);
    return decide(name_has_word(name, SURE_RATES), name_has_word(name, SURE_TIMES), out);
}

bool name_cut_repeat(char *name)
{
    for (char *word = name; *word; word += strspn(word, JOINERS)) {
        const size_t letters = name_letters_at(word);
        const char *digits = word + letters + strspn(word + letters, JOINERS);
        const char *end = digits + strspn(digits, "0123456789");

        if (end > digits && (!*end || strchr(JOINERS, *end)) && is_among(word, letters, REPEATS) &&
            (letters > 1 || (word == name && !*end))) {
            word -= word > name;
            end += word == name && *end;
            memmove(word, end, strlen(end) + 1);
            return true;
        }
        word += strcspn(word, JOINERS);
    }
    return false;
}

static bool is_unit(const char *text)
{
    return unit_find(text) || (strchr(text, '/') && !strchr(text, ' '));
}

const char *name_cut_unit(char *name)
{
    const size_t size = strlen(name);
    const bool closes = size > 0 && (name[size - 1] == ')' || name[size - 1] == ']');
    char *open = closes ? strrchr(name, name[size - 1] == ')' ? '(' : '[') : NULL;

    if (open && open > name) {
        SCOPED(mem_free) char *inside = text_copy_n(open + 1, strlen(open) - 2);

        if (!is_unit(inside))
            return "";
        name[size - 1] = *open = '\0';
        text_trim(name);
        return open + 1;
    }
    char *last = name + size;
    while (last > name && last[-1] != '_' && last[-1] != ' ')
        last--;
    if (last <= name + 1 || !name_is_among(last, "ns us ms s nsec usec msec sec secs seconds") ||
        is_per_time(name) || text_starts(name, "parameter_"))
        return "";
    last[-1] = '\0';
    return last;
}

void name_split(const char *name, struct buf *metric, struct buf *rest)
{
    bool says_something = false;

    for (const char *word = name; *word;) {
        const size_t size = strcspn(word, " _");
        SCOPED(mem_free) char *copy = text_copy_n(word, size);
        const bool names_metric =
            name_is_among(copy, RATES " " TIMES " " COSTS " " RESOURCES " " FAULTS " " RANKS) ||
            is_per_time(copy);
        struct buf *part = names_metric || name_is_among(copy, FILLERS) ? metric : rest;

        says_something |= names_metric;
        if (size > 0 && part->size > 0)
            buf_putc(part, word[-1]);
        buf_puts(part, copy);
        word += size + (word[size] != '\0');
    }
    if (!says_something) {
        buf_truncate(metric, 0);
        buf_truncate(rest, 0);
        buf_puts(rest, name);
    }
}
