#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *or_abort(void *memory)
{
    if (!memory) {
        fputs("ktoll: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *mem_new(size_t count, size_t size)
{
    return or_abort(calloc(count ? count : 1, size ? size : 1));
}

void *mem_resize(void *old, size_t count, size_t size)
{
    return or_abort(reallocarray(old, count ? count : 1, size ? size : 1));
}

void mem_free(void *pointer_to_pointer)
{
    void *pointer;

    memcpy(&pointer, pointer_to_pointer, sizeof pointer);
    free(pointer);
    memset(pointer_to_pointer, 0, sizeof pointer);
}

void *vec_grow(void *items, size_t *capacity, size_t count, size_t size)
{
    if (count == *capacity) {
        *capacity = count ? count * 2 : 8;
        items = mem_resize(items, *capacity, size);
    }
    memset((char *)items + count * size, 0, size);
    return items;
}
