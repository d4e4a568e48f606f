/* ktoll-plugin.so: a TCG plugin that counts how often each block of kernel code runs. */
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>

#include "protocol/instruction_table.h"

/* Distributions ship no qemu-plugin.h. This part of it is the same from QEMU 7.2 to 10. */
struct qemu_plugin_tb;
struct qemu_info;
enum { TOUCHES_NO_REGISTERS = 0 };
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id,
                                           void (*callback)(uint64_t, struct qemu_plugin_tb *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_plugin_tb *tb,
                                          void (*callback)(unsigned, void *), int flags,
                                          void *context);
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *tb);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_plugin_tb *tb);
__attribute__((weak)) void *qemu_plugin_scoreboard_new(size_t size);
int qemu_plugin_install(uint64_t id, const struct qemu_info *info, int argc, char **argv);

/* QEMU 7.2 refuses any version above 1. QEMU 9 brought scoreboards, and refuses any below 2. */
int qemu_plugin_version;

__attribute__((constructor)) static void choose_version(void)
{
    qemu_plugin_version = qemu_plugin_scoreboard_new ? 2 : 1;
}

enum { SLOT_BITS = 21 };

static struct instruction_table *table;
static uint32_t slots[1 << SLOT_BITS]; /* a block's index plus one */

/* Code is translated again and again, and keeps its block. NULL if the table is full. */
static struct code_block *block_for(uint64_t address, uint64_t instructions)
{
    size_t slot = ((address ^ instructions << 48) * 0x9e3779b97f4a7c15U) >> (64 - SLOT_BITS);

    for (; slots[slot]; slot = (slot + 1) % (1 << SLOT_BITS)) {
        struct code_block *block = &table->blocks[slots[slot] - 1];

        if (block->address == address && block->instructions == instructions)
            return block;
    }
    if (table->count == INSTRUCTION_TABLE_BLOCKS)
        return NULL;
    table->blocks[table->count] = (struct code_block){address, instructions};
    slots[slot] = (uint32_t)++table->count;
    return &table->blocks[slots[slot] - 1];
}

static void on_run(unsigned cpu, void *block)
{
    (void)cpu;
    if (table->is_counting)
        ((struct code_block *)block)->runs++;
}

static void on_translation(uint64_t id, struct qemu_plugin_tb *tb)
{
    const uint64_t address = qemu_plugin_tb_vaddr(tb);
    struct code_block *block = block_for(address >> 63 ? address : 0, qemu_plugin_tb_n_insns(tb));

    (void)id;
    if (block)
        qemu_plugin_register_vcpu_tb_exec_cb(tb, on_run, TOUCHES_NO_REGISTERS, block);
}

/* strtol would tie a plugin that is built with glibc 2.38 to that version. */
static int number(const char *digits)
{
    int value = 0;

    while (*digits >= '0' && *digits <= '9')
        value = value * 10 + *digits++ - '0';
    return value;
}

int qemu_plugin_install(uint64_t id, const struct qemu_info *info, int argc, char **argv)
{
    const char *equals = argc == 1 ? strchr(argv[0], '=') : NULL;

    (void)info;
    if (!equals)
        return -1;
    table = mmap(NULL, sizeof *table, PROT_READ | PROT_WRITE, MAP_SHARED, number(equals + 1), 0);
    if (table == MAP_FAILED)
        return -1;
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    return 0;
}
