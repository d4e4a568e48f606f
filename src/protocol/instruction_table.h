/* Memory that ktoll shares with its QEMU plugin. The guest has one CPU, and ktoll writes only while
 * it is paused or `is_counting` is 0. */
#pragma once

#include <stdint.h>

/* The plugin's one argument: NAME=DESCRIPTOR. */
#define INSTRUCTION_TABLE_ARGUMENT "table"

enum { INSTRUCTION_TABLE_BLOCKS = 1 << 20 };

/* A stretch of code that QEMU translated in one piece. */
struct code_block {
    uint64_t address; /* 0 stands for all user code */
    uint64_t instructions, runs;
};

struct instruction_table {
    uint64_t is_counting; /* 0 or 1 */
    uint64_t count;       /* of blocks; once they are all taken, further code goes uncounted */
    struct code_block blocks[INSTRUCTION_TABLE_BLOCKS];
};
