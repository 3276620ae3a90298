#pragma once

#include <glib.h>
#include <stdint.h>

/* A double as text, with a point in every locale. The text lasts to the end of the block. */
#define HG_DECIMAL(format, number)                                                                           \
    g_ascii_formatd((char[G_ASCII_DTOSTR_BUF_SIZE]){0}, G_ASCII_DTOSTR_BUF_SIZE, format, number)

/* Appends `value` in decimal. g_string_append_printf() allocates in each call, which dominates a long report.
 */
static inline void hg_append_integer(GString *out, int64_t value)
{
    char digits[20], *const end = digits + sizeof digits, *start = end;
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        *--start = (char)('0' + magnitude % 10);
    while ((magnitude /= 10) > 0);
    if (value < 0)
        *--start = '-';
    g_string_append_len(out, start, end - start);
}
