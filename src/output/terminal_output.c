#include "output/terminal_output.h"

enum { CONTROL_PICTURES = 0x2400, REPLACEMENT = 0xfffd };

void hg_put_printf(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t capacity = out->allocated_len - out->len;
    const size_t length = (size_t)g_vsnprintf(out->str + out->len, capacity, format, arguments);
    va_end(arguments);
    if (length < capacity) {
        out->len += length;
        return;
    }
    va_start(arguments, format);
    g_string_append_vprintf(out, format, arguments);
    va_end(arguments);
}

void hg_put_text(GString *out, const char *text)
{
    while (*text != '\0') {
        const char *end = text;
        while (g_ascii_isprint(*end))
            end++;
        hg_put_bytes(out, text, (size_t)(end - text));
        if (*end == '\0')
            return;
        gunichar character = g_utf8_get_char_validated(end, -1);
        text = g_unichar_validate(character) ? g_utf8_next_char(end) : end + 1;
        if (character < ' ')
            character += CONTROL_PICTURES;
        else if (!g_unichar_validate(character) || g_unichar_iscntrl(character) || (character | 1) == 0xffff)
            character = REPLACEMENT;
        g_string_append_unichar(out, character);
    }
}

void hg_put_styled(GString *out, HgStyle style, HgTextStyle text_style, const char *text)
{
    static const char *const escapes[] = {"",           "\033[1m",    "\033[2m", "\033[1;31m",
                                          "\033[1;32m", "\033[1;33m", "\033[36m"};
    const bool colored = style.color && text_style != HG_TEXT_PLAIN;
    g_string_append(out, colored ? escapes[text_style] : "");
    hg_put_text(out, text);
    g_string_append(out, colored ? "\033[0m" : "");
}

void hg_put_formatted(GString *out, HgStyle style, HgTextStyle text_style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    hg_put_styled(out, style, text_style, text);
}

void hg_put_spaces(GString *out, ptrdiff_t count)
{
    while (count-- > 0)
        g_string_append_c(out, ' ');
}

void hg_put_xml(GString *out, const char *text)
{
    const char *end = text;
    while (g_ascii_isprint(*end) && *end != '&' && *end != '<' && *end != '>' && *end != '"' && *end != '\'')
        end++;
    hg_put_bytes(out, text, (size_t)(end - text));
    if (*end == '\0')
        return;
    g_autoptr(GString) plain = g_string_new(NULL);
    hg_put_text(plain, end);
    g_autofree char *escaped = g_markup_escape_text(plain->str, (gssize)plain->len);
    g_string_append(out, escaped);
}

ptrdiff_t hg_get_character_width(gunichar character)
{
    return character < 0x80 ? 1 : g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
}

ptrdiff_t hg_get_text_width(const char *text)
{
    ptrdiff_t width = 0;
    for (; g_ascii_isprint(*text); text++)
        width++;
    for (; *text != '\0'; text = g_utf8_find_next_char(text, NULL))
        width += hg_get_character_width(g_utf8_get_char(text));
    return width;
}

char *hg_format_one_line(const char *text)
{
    enum { MAX_BYTES = 240 };
    GString *line = g_string_new(NULL);
    for (; *text != '\0' && (line->len < MAX_BYTES || (*text & 0xc0) == 0x80); text++) {
        if (!g_ascii_isspace(*text))
            g_string_append_c(line, *text);
        else if (!g_ascii_isspace(text[1]))
            g_string_append_c(line, ' ');
    }
    return g_string_free(g_string_append(line, *text != '\0' ? " ..." : ""), false);
}
