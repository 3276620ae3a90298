/* Styled terminal output, and escaping of user-supplied names. */
#pragma once

#include "output/report.h"

#include <string.h>

typedef enum {
    HG_TEXT_PLAIN,
    HG_TEXT_BOLD,
    HG_TEXT_FAINT,
    HG_TEXT_RED,
    HG_TEXT_GREEN,
    HG_TEXT_YELLOW,
    HG_TEXT_CYAN
} HgTextStyle;

/* g_string_append_len() without a call where `out` has the capacity. */
static inline void hg_put_bytes(GString *out, const char *bytes, size_t length)
{
    if (out->len + length >= out->allocated_len) {
        g_string_append_len(out, bytes, (gssize)length);
        return;
    }
    memcpy(out->str + out->len, bytes, length);
    out->str[out->len += length] = '\0';
}

/* g_string_append_printf() without an allocation where `out` has the capacity. No argument points into `out`.
 */
void hg_put_printf(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Appends `text`, showing each control character as its picture, so that no name can move the cursor. */
void hg_put_text(GString *out, const char *text);
void hg_put_styled(GString *out, HgStyle style, HgTextStyle text_style, const char *text);
void hg_put_formatted(GString *out, HgStyle style, HgTextStyle text_style, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void hg_put_spaces(GString *out, ptrdiff_t count);
/* For element content and for attributes, in XML and HTML. */
void hg_put_xml(GString *out, const char *text);

/* In the columns of a terminal. */
ptrdiff_t hg_get_text_width(const char *text);
ptrdiff_t hg_get_character_width(gunichar character);

static inline const char *hg_get_plural_suffix(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Returns `text` with each run of whitespace collapsed, truncated to fit a heading. The caller frees it. */
char *hg_format_one_line(const char *text);
