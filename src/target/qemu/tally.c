#include "target/qemu/tally.h"

#include <sys/mman.h>
#include <unistd.h>

bool tally_open(struct instruction_table **out, int *fd, struct error *err)
{
    void *memory = MAP_FAILED;

    *fd = memfd_create("instructions", MFD_CLOEXEC);
    if (*fd >= 0 && ftruncate(*fd, sizeof **out) == 0)
        memory = mmap(NULL, sizeof **out, PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);
    if (memory == MAP_FAILED)
        return error_errno(err, ERROR_FAILED, "cannot share memory with QEMU");
    *out = memory;
    return true;
}

void tally_take(struct instruction_table *table, struct hits *out)
{
    for (size_t i = 0; i < table->count && i < INSTRUCTION_TABLE_BLOCKS; i++) {
        struct code_block *block = &table->blocks[i];

        if (block->runs == 0)
            continue;
        *VEC_ADD(out) = (struct hit){block->address, (double)(block->runs * block->instructions)};
        block->runs = 0;
    }
}

void tally_close(struct instruction_table *table)
{
    if (table)
        munmap(table, sizeof *table);
}
