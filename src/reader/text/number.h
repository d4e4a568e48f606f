/* Numbers as any locale writes them: 1234.5, 1,234.5, 1.234,5, 1 234,5, 1'234.5, 1.2345E+03. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum decimal_mark { DECIMAL_UNKNOWN, DECIMAL_POINT, DECIMAL_COMMA };

/* What a text can mean. "1,234" is valid both ways, with two values. */
struct number {
    size_t size; /* of its text */
    bool fits_point, fits_comma;
    double with_point, with_comma;
};

/* Reads the number that `text` starts with; false if there is none. */
bool number_parse(const char *text, struct number *out);

static inline bool number_is_ambiguous(const struct number *number)
{
    return number->fits_point && number->fits_comma && number->with_point != number->with_comma;
}

/* For a tool's output, where the tool settles what the one mark in "1,234" or "1.234" means. */
enum lone_mark { LONE_IS_DECIMAL, LONE_GROUPS, LONE_AS_IN_ENGLISH };

/* Skips blanks, reads a number and moves *cursor past it. */
bool number_scan(const char **cursor, enum lone_mark lone, double *out);

/* A 64-bit counter that went below zero, or something that is no number at all. */
bool number_is_wrapped(double value);
