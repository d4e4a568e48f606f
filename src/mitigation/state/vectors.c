#include "mitigation/state/vectors.h"

#include <string.h>

#include "base/text.h"
#include "mitigation/snapshot/kconfig.h"

#define PARAMETER "mitigations="

bool is_umbrella_word(const char *word)
{
    return text_starts(word, PARAMETER);
}

static unsigned vector_refused_by(const char *option)
{
    const struct mitigation *row =
        text_starts(option, "no_") ? catalogue_find(option + strlen("no_")) : NULL;

    return row && row->kind == KIND_VECTOR ? row->vectors : 0;
}

static const char *take_mode(struct umbrella *umbrella, const char *value)
{
    static const char *const modes[] = {"auto,nosmt", "auto", "off"};

    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (!text_starts(value, modes[i]))
            continue;
        umbrella->all_off = text_equal(modes[i], "off");
        if (umbrella->all_off)
            umbrella->vectors_off = VECTORS_ALL;
        /* The one exception: this does bring cross_thread back. */
        if (text_ends(modes[i], "nosmt")) {
            umbrella->vectors_off &= ~(unsigned)VECTOR_CROSS_THREAD;
            umbrella->nosmt = true;
        }
        return value + strlen(modes[i]);
    }
    return value;
}

void umbrella_add(struct umbrella *umbrella, const char *word)
{
    if (!is_umbrella_word(word))
        return;

    /* The kernel gives up on a word at the first option that it does not know. */
    for (const char *at = take_mode(umbrella, word + strlen(PARAMETER)); *at == ',';) {
        SCOPED(mem_free) char *option = text_copy_n(at + 1, strcspn(at + 1, ","));

        if (!vector_refused_by(option))
            break;
        umbrella->vectors_off |= vector_refused_by(option);
        at += 1 + strlen(option);
    }
    umbrella->nosmt &= !(umbrella->vectors_off & VECTOR_CROSS_THREAD);
}

struct umbrella umbrella_of(const struct strlist *words)
{
    struct umbrella umbrella = {0};

    for (size_t i = 0; i < words->count; i++)
        umbrella_add(&umbrella, words->items[i]);
    return umbrella;
}

char *umbrella_word(unsigned vectors_off, bool nosmt)
{
    struct buf word = {0};

    buf_puts(&word, PARAMETER "auto");
    if (nosmt && !(vectors_off & VECTOR_CROSS_THREAD))
        buf_puts(&word, ",nosmt");
    for (size_t i = 0; i < catalogue_count(); i++) {
        if (catalogue_at(i)->kind == KIND_VECTOR && (catalogue_at(i)->vectors & vectors_off))
            buf_printf(&word, ",no_%s", catalogue_at(i)->id);
    }
    return buf_take(&word);
}

enum answer vectors_in_release(const char *release)
{
    return release_from(release, 6, 17);
}

enum answer vectors_exist(const struct snapshot *snapshot)
{
    SCOPED(mem_free) char *line = evidence_log_line(snapshot, LOG_VECTORS);

    if (line || kconfig_enabled(snapshot, "ARCH_HAS_CPU_ATTACK_VECTORS") == ANSWER_YES)
        return ANSWER_YES;
    if (evidence_arch(snapshot) & (ARCH_ARM64 | ARCH_OTHER))
        return ANSWER_NO;
    return vectors_in_release(evidence_file(snapshot, KEY_RELEASE));
}

char *vectors_missing(const char *release)
{
    return text_format("attack vectors need Linux 6.17 on x86, and this is %s",
                       release ? release : "of an unknown release");
}
