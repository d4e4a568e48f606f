#include "base/static_keys.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define BANNER "Linux version "

/* One address for each name; it stays 0 for a name that is no variable of the core kernel. */
static bool find_addresses(const char *path, const struct strlist *names, uint64_t *addresses,
                           struct error *err)
{
    FILE *symbols = fopen(path, "re");
    char line[1024], *rest;
    size_t index;

    if (!symbols)
        return error_errno(err, ERROR_FAILED, "cannot read %s", path);
    while (fgets(line, sizeof line, symbols)) {
        const uint64_t address = strtoull(line, &rest, 16);

        if (strlen(rest) > 3 && strchr("bBdDrR", rest[1]) &&
            strlist_find(names, text_trim(rest + 3), &index))
            addresses[index] = address;
    }
    fclose(symbols);
    return true;
}

static bool read_at(int fd, uint64_t offset, void *out, size_t size)
{
    return pread(fd, out, size, (off_t)offset) == (ssize_t)size;
}

static bool read_memory(int core, uint64_t address, void *out, size_t size)
{
    Elf64_Ehdr header;
    Elf64_Phdr part;

    if (!read_at(core, 0, &header, sizeof header) || header.e_ident[EI_CLASS] != ELFCLASS64)
        return false;
    for (size_t i = 0; i < header.e_phnum; i++) {
        if (read_at(core, header.e_phoff + i * sizeof part, &part, sizeof part) &&
            part.p_type == PT_LOAD && address - part.p_vaddr < part.p_memsz)
            return read_at(core, part.p_offset + (address - part.p_vaddr), out, size);
    }
    return false;
}

bool static_keys_read(const char *proc, const struct strlist *names, struct buf *out,
                      struct error *err)
{
    SCOPED(mem_free) char *core_path = text_format("%s/kcore", proc);
    SCOPED(mem_free) char *symbols_path = text_format("%s/kallsyms", proc);
    SCOPED(mem_free) uint64_t *addresses = mem_new(names->count + 1, sizeof *addresses);
    SCOPED(strlist_release) struct strlist wanted = {0};
    SCOPED(fd_close) int core = open(core_path, O_RDONLY | O_CLOEXEC);
    char banner[sizeof BANNER] = "";

    if (core < 0)
        return error_errno(err, ERROR_FAILED, "cannot read %s", core_path);
    strlist_extend(&wanted, names);
    strlist_add(&wanted, "linux_banner");
    if (!find_addresses(symbols_path, &wanted, addresses, err))
        return false;
    if (!addresses[names->count])
        return error_set(err, ERROR_FAILED,
                         "%s gives no variable's address (see CONFIG_KALLSYMS_ALL and "
                         "kernel.kptr_restrict)",
                         symbols_path);
    /* Memory that the kernel withholds reads as zeros, which would pass for a key that is off. */
    if (!read_memory(core, addresses[names->count], banner, sizeof banner - 1) ||
        !text_equal(banner, BANNER))
        return error_set(err, ERROR_FAILED, "%s does not show the kernel's variables", core_path);
    for (size_t i = 0; i < names->count; i++) {
        int32_t enabled; /* the first member of struct static_key */

        if (addresses[i] && read_memory(core, addresses[i], &enabled, sizeof enabled) &&
            (enabled == 0 || enabled == 1))
            buf_printf(out, "%s: %d\n", names->items[i], (int)enabled);
    }
    return true;
}
