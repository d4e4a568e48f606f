/* The layers under every reader: lines in any encoding, and cells. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "reader/table/cell.h"
#include "reader/text/lines.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    SCOPED(lines_release) struct lines lines = {0};

    lines_from_memory(&lines, (const char *)bytes, size);
    for (const char *line; (line = lines_next(&lines));) {
        const struct cell cell = cell_parse(line);

        if (strpbrk(line, "\r\n") || (cell.kind == CELL_NUMBER && cell.number.size > strlen(line)))
            abort();
    }
    return 0;
}
