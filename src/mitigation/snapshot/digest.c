#include "mitigation/snapshot/digest.h"

#include <ctype.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "mitigation/snapshot/evidence.h"

static const char *arch_of_cpuinfo(const char *cpuinfo)
{
    static const struct {
        const char *sign, *arch;
    } signs[] = {
        {"\ncpuid level", "x86_64"}, {" asimd", "aarch64"},      {"\nCPU implementer", "arm"},
        {"IBM/S390", "s390x"},       {"\nhart", "riscv"},        {"Loongson", "loongarch64"},
        {": POWER", "ppc64"},        {"GenuineIntel", "x86_64"}, {"AuthenticAMD", "x86_64"},
    };

    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (strstr(cpuinfo, signs[i].sign))
            return signs[i].arch;
    }
    return NULL;
}

static const char *value_of(const char *line)
{
    const char *colon = strchr(line, ':');

    return colon ? colon + 1 + strspn(colon + 1, " \t") : "";
}

static bool is_processor_line(const char *line)
{
    return text_starts(line, "processor") && strchr(line, ':');
}

static void count_cpus(struct snapshot *snapshot, const struct strlist *lines)
{
    SCOPED(strlist_release) struct strlist sockets = {0}, cores = {0};
    const char *socket = "";
    size_t cpus = 0;

    for (size_t i = 0; i < lines->count; i++) {
        const char *line = lines->items[i];

        if (is_processor_line(line)) {
            cpus++;
        } else if (text_starts(line, "physical id")) {
            socket = value_of(line);
            strlist_intern(&sockets, socket);
        } else if (text_starts(line, "core id")) {
            SCOPED(mem_free) char *core = text_format("%s/%s", socket, value_of(line));

            strlist_intern(&cores, core);
        }
    }
    strmap_setf(&snapshot->files, KEY_TOPOLOGY, "cpus: %zu\ncores: %zu\nsockets: %zu", cpus,
                cores.count, sockets.count);
}

static void keep_first_block(struct snapshot *snapshot, const struct strlist *lines)
{
    SCOPED(buf_release) struct buf block = {0};
    SCOPED(strlist_release) struct strlist parts = {0};
    size_t processors = 0;

    for (size_t i = 0; i < lines->count; i++) {
        const char *line = lines->items[i];

        processors += is_processor_line(line);
        /* An arm64 machine may mix several kinds of core. */
        if (text_starts(line, "CPU part"))
            strlist_intern(&parts, value_of(line));
        else if (processors < 2 && !strstr(line, "MHz") && !strcasestr(line, "bogomips"))
            buf_printf(&block, "%s\n", line);
    }
    if (parts.count) {
        buf_puts(&block, "CPU part\t: ");
        strlist_join(&block, &parts, " ");
    }
    strmap_set(&snapshot->files, PATH_CPUINFO, buf_str(&block));
}

void digest_cpuinfo(struct snapshot *snapshot, const char *cpuinfo)
{
    SCOPED(strlist_release) struct strlist lines = {0};
    const char *arch = evidence_file(snapshot, KEY_ARCH) ? NULL : arch_of_cpuinfo(cpuinfo);

    strlist_split(&lines, cpuinfo, "\n");
    keep_first_block(snapshot, &lines);
    count_cpus(snapshot, &lines);
    if (arch)
        strmap_set(&snapshot->files, KEY_ARCH, arch);
}

static const char *past_stamps(const char *line)
{
    if (*line == '<')
        line += strspn(line, "<0123456789>");
    while (*line == '[' && line[strcspn(line, "]\n")] == ']')
        line += strcspn(line, "]") + 1;
    return line + strspn(line, " ");
}

void digest_log(struct snapshot *snapshot, const char *log)
{
    static const char *const topics[] = {
        "Linux version ",
        "Unknown kernel command line parameters",
        "Unknown command line parameters",
        "Malformed early option",
        "Hypervisor detected",
        "mem auto-init",
        "Spectre V2",
        "age table isolation",
        "age tables isolation",
        "attack vectors",
        "Unsupported mitigations",
        "compiled without mitigations",
        "Ignoring unknown",
        "not compiled",
        "Conditional flush on switch_mm",
        "CET detected",
        "kCFI",
        "FineIBT",
        "Disabling CFI",
        "CFI: disabled",
        "Dynamic Preempt: ",
        "Enabling IBPB for BPF",
        "KASLR enabled",
        "KASLR disabled",
        "Mitigation locked",
    };
    enum { MOST_PER_TOPIC = 12, LONGEST = 1024 };
    SCOPED(strlist_release) struct strlist kept = {0};
    SCOPED(buf_release) struct buf text = {0};

    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        const char *at = log;

        for (size_t n = 0; n < MOST_PER_TOPIC && (at = strstr(at, topics[i])); n++) {
            const char *start = at;

            while (start > log && start[-1] != '\n')
                start--;
            start = past_stamps(start);
            at = strchrnul(at, '\n');

            const size_t size = (size_t)(at - start);
            SCOPED(mem_free) char *line = text_copy_n(start, size < LONGEST ? size : LONGEST);

            strlist_intern(&kept, line);
        }
    }
    strlist_join(&text, &kept, "\n");
    strmap_set(&snapshot->files, KEY_LOG, buf_str(&text));
}

static size_t padded(uint32_t size)
{
    return ((size_t)size + 3) & ~(size_t)3;
}

void digest_build_id(struct snapshot *snapshot, const struct buf *notes)
{
    Elf64_Nhdr note;

    for (size_t at = 0; at + sizeof note <= notes->size;) {
        memcpy(&note, notes->data + at, sizeof note);
        const size_t name = at + sizeof note, id = name + padded(note.n_namesz);

        at = id + padded(note.n_descsz);
        if (at > notes->size || note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof "GNU" ||
            memcmp(notes->data + name, "GNU", sizeof "GNU") != 0)
            continue;

        SCOPED(buf_release) struct buf hex = {0};
        for (size_t i = 0; i < note.n_descsz; i++)
            buf_printf(&hex, "%02x", (unsigned char)notes->data[id + i]);
        strmap_set(&snapshot->files, KEY_BUILD_ID, buf_str(&hex));
        return;
    }
}

void digest_kernel_text(struct snapshot *snapshot, const char *symbols)
{
    enum { DIGITS = 16 };
    const char *at = strstr(symbols, " T _text\n");

    if (!at)
        at = strstr(symbols, " T _stext\n");
    /* Without the privilege, every address reads as zero. */
    if (at && at - symbols >= DIGITS && text_starts(at - DIGITS, "ffffffff"))
        strmap_set(&snapshot->files, KEY_KERNEL_TEXT,
                   text_starts(at - DIGITS, "ffffffff81000000") ? "default" : "moved");
}

void digest_slab_caches(struct snapshot *snapshot, const struct strlist *names)
{
    bool merged = false, random = false;

    for (size_t i = 0; i < names->count; i++) {
        /* SLUB files each cache that may be merged under a name like ":0000064". */
        merged |= names->items[i][0] == ':';
        random |= text_starts(names->items[i], "kmalloc-rnd-") ||
                  text_starts(names->items[i], "kmalloc-part-");
    }
    if (names->count)
        strmap_setf(&snapshot->files, KEY_SLAB, "merged: %d\nrandom: %d", merged, random);
}

void digest_release(struct snapshot *snapshot)
{
    const char *version = evidence_file(snapshot, PATH_VERSION);
    SCOPED(mem_free) char *image = evidence_parameter(snapshot, "BOOT_IMAGE");
    const char *start = NULL;

    if (evidence_file(snapshot, KEY_RELEASE))
        return;
    if (version && text_starts(version, "Linux version "))
        start = version + strlen("Linux version ");
    else if (image && (start = strstr(image, "vmlinuz-")))
        start += strlen("vmlinuz-");
    if (start && isdigit((unsigned char)*start))
        strmap_setf(&snapshot->files, KEY_RELEASE, "%.*s", (int)strcspn(start, " "), start);
}
