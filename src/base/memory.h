/* Allocation that cannot fail, scoped clean-up and growable arrays.
 * Running out of memory aborts: the agent's guardian then restores the machine. */
#pragma once

#include <stddef.h>

#define SCOPED(release) __attribute__((cleanup(release)))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed memory; the caller frees. */
__attribute__((returns_nonnull)) void *mem_new(size_t count, size_t size);
__attribute__((returns_nonnull)) void *mem_resize(void *old, size_t count, size_t size);

/* Frees a pointer of any type, and leaves it NULL. For SCOPED(mem_free) too. */
void mem_free(void *pointer_to_pointer);

#define VEC_FIELDS(type) \
    type *items;         \
    size_t count;        \
    size_t capacity

/* A growable array; all zeros is empty. Its owner frees `items`. */
#define VEC(type)         \
    struct {              \
        VEC_FIELDS(type); \
    }

/* Appends a zeroed item and yields its address, which holds until the next VEC_ADD. */
#define VEC_ADD(vec)                                                                              \
    ((vec)->items = vec_grow((vec)->items, &(vec)->capacity, (vec)->count, sizeof *(vec)->items), \
     &(vec)->items[(vec)->count++])

__attribute__((returns_nonnull)) void *vec_grow(void *items, size_t *capacity, size_t count,
                                                size_t size);
