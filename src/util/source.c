#include "util/source.h"

#include "util/text_buffer.h"
#include "util/vector.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A longer line is quoted only around the caret. */
enum { QUOTED_BEFORE = 100, QUOTED_AFTER = 60 };

/* The line index has one entry for each block of this many bytes. */
enum { INDEX_BLOCK_BYTES = 256 };

/* GLib normalises in quadratic time, so it gets no more than this many bytes at once. */
enum { MAX_NORMALIZED_BYTES = 1024 };

typedef struct {
    HgSource source;
    const uint32_t *lines_before; /* for each block */
} IndexedSource;

static bool starts_with(const HgTextBuffer *bytes, const char *mark)
{
    return bytes->count >= strlen(mark) && memcmp(bytes->at, mark, strlen(mark)) == 0;
}

/* Drops a byte-order mark, and makes every line end \n. */
static void normalize_line_ends(HgTextBuffer *text)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const size_t start = starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    char *bytes = text->at;
    bytes[text->count] = '\0';
    if (start == 0 && memchr(bytes, '\r', text->count) == NULL)
        return;
    size_t kept = 0;
    for (size_t i = start; i < text->count; i++)
        if (bytes[i] != '\r' || bytes[i + 1] != '\n')
            bytes[kept++] = bytes[i] == '\r' ? '\n' : bytes[i];
    bytes[text->count = kept] = '\0';
}

static bool is_ascii(char byte)
{
    return (byte & 0x80) == 0;
}

/* Nothing combines with an ASCII character that follows it, so the text can be cut before any. */
static HgTextBuffer normalize_to_nfc(HgArena *arena, const char *text)
{
    HgTextBuffer result = {0};
    while (*text != '\0') {
        const char *piece = text;
        while (is_ascii(piece[0]) && is_ascii(piece[1]) && piece[1] != '\0')
            piece++;
        const char *end = g_utf8_next_char(piece);
        while (!is_ascii(*end) && end - piece < MAX_NORMALIZED_BYTES)
            end = g_utf8_next_char(end);
        hg_budget_charge(hg_arena_get_budget(arena), end - piece);
        hg_text_append(arena, &result, text, piece - text);
        /* At most three times as long. Reserving that first means that no allocation can fail while GLib owns
         * a copy. */
        HG_RESERVE(arena, result, result.count + 3 * (end - piece) + 1);
        g_autofree char *normal = g_utf8_normalize(piece, end - piece, G_NORMALIZE_NFC);
        hg_text_append(arena, &result, normal, strlen(normal));
        text = end;
    }
    return result;
}

static uint32_t count_line_ends(const char *text, size_t length)
{
    uint32_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += text[i] == '\n';
    return count;
}

static const HgSource *index_lines(HgArena *arena, const char *name, const char *text, size_t length)
{
    uint32_t *lines_before = HG_NEW(arena, uint32_t, length / INDEX_BLOCK_BYTES + 1);
    for (size_t i = 0; i < length / INDEX_BLOCK_BYTES; i++)
        lines_before[i + 1] =
            lines_before[i] + count_line_ends(text + i * INDEX_BLOCK_BYTES, INDEX_BLOCK_BYTES);
    const IndexedSource indexed = {
        {hg_arena_own(arena, g_utf8_make_valid(name, -1), g_free), text, (uint32_t)length}, lines_before};
    return &HG_COPY(arena, IndexedSource, &indexed, 1)->source;
}

static const HgSource *set_located_error(HgLocation location, const char *message, GError **error)
{
    hg_fail_at(error, location, message);
    return NULL;
}

static const HgSource *set_file_error(const char *name, const char *message, GError **error)
{
    g_autofree char *shown = g_utf8_make_valid(name, -1);
    g_set_error(error, HG_ERROR, HG_ERROR_INPUT, "%s:1:1: error: %s", shown, message);
    return NULL;
}

static const HgSource *set_size_error(const char *name, GError **error)
{
    g_autofree char *message =
        g_strdup_printf("the input is larger than the limit of %d MiB", HG_MAX_SOURCE_BYTES >> 20);
    return set_file_error(name, message, error);
}

/* Takes over `text`. */
/* Whether every byte is in 1..127. Subtracting 1 from each byte sets the high bit of the lowest zero byte. */
static bool is_ascii_text(HgTextBuffer text)
{
    const uint64_t ones = UINT64_MAX / 0xFF;
    uint64_t bits = 0;
    for (size_t i = 0; i < text.count; i += sizeof(uint64_t)) {
        uint64_t word = ones;
        if (i + sizeof word <= text.count)
            memcpy(&word, text.at + i, sizeof word);
        else
            memcpy(&word, text.at + i, text.count - i);
        bits |= word | (word - ones);
    }
    return (bits & 0x80 * ones) == 0;
}

static const HgSource *decode(HgArena *arena, const char *name, HgTextBuffer text, HgTranscoder transcode,
                              GError **error)
{
    if (is_ascii_text(text)) {
        normalize_line_ends(&text);
        return index_lines(arena, name, text.at, text.count);
    }
    const bool declares_encoding = transcode != NULL && !g_utf8_validate_len(text.at, text.count, NULL);
    const char *transcoded = declares_encoding ? transcode(arena, text.at, text.count) : NULL;
    if (transcoded != NULL) {
        text.count = 0;
        hg_text_append(arena, &text, transcoded, strlen(transcoded));
    } else if (declares_encoding) {
        return set_file_error(name,
                              "this file is not UTF-8, nor well-formed in an encoding that it declares "
                              "(UTF-16 or ISO-8859-1); save it as UTF-8",
                              error);
    }
    if (starts_with(&text, "\xFF\xFE") || starts_with(&text, "\xFE\xFF"))
        return set_file_error(name, "this file is UTF-16; save it as UTF-8", error);
    normalize_line_ends(&text);
    const char *valid_end;
    if (!g_utf8_validate_len(text.at, text.count, &valid_end)) {
        const char *message = *valid_end == '\0'
                                  ? "a NUL byte: this file is binary or UTF-16; save it as UTF-8"
                                  : "this byte is not UTF-8; save the file as UTF-8";
        const size_t length = valid_end - text.at;
        text.at[length] = '\0';
        return set_located_error((HgLocation){index_lines(arena, name, text.at, length), (uint32_t)length},
                                 message, error);
    }
    if (is_ascii_text(text))
        return index_lines(arena, name, text.at, text.count);
    const HgTextBuffer normal = normalize_to_nfc(arena, text.at);
    HG_RELEASE(arena, text);
    return index_lines(arena, name, normal.at, normal.count);
}

/* Stops just past the limit, so that an endless stream is refused too. */
static bool read_all(HgArena *arena, int file, size_t expected, HgTextBuffer *bytes)
{
    for (ssize_t got = 1; got != 0 && bytes->count <= HG_MAX_SOURCE_BYTES;) {
        HG_RESERVE(arena, *bytes, MAX(expected, bytes->count) + BUFSIZ);
        got = read(file, bytes->at + bytes->count, bytes->capacity - bytes->count);
        if (got < 0)
            return false;
        bytes->count += got;
        hg_budget_charge(hg_arena_get_budget(arena), 1 + got / 64);
    }
    return true;
}

static void close_file(gpointer file)
{
    close(*(int *)file);
}

static const HgSource *read_file(HgArena *arena, const char *path, HgTranscoder transcode, GError **error)
{
    const bool is_standard_input = g_str_equal(path, "-");
    const char *name = is_standard_input ? "<stdin>" : path;
    HgArena *scratch = hg_arena_new_child(arena);
    int *file = HG_NEW(scratch, int, 1);
    *file = is_standard_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (*file >= 0 && !is_standard_input)
        hg_arena_own(scratch, file, close_file);

    const HgSource *source = NULL;
    struct stat status;
    HgTextBuffer bytes = {0};
    const bool opened = *file >= 0 && fstat(*file, &status) == 0;
    const size_t expected = opened && S_ISREG(status.st_mode) ? status.st_size : 0;
    const bool is_read =
        opened && (expected > HG_MAX_SOURCE_BYTES || read_all(arena, *file, expected, &bytes));
    if (!is_read && errno == EINTR)
        g_set_error(error, HG_ERROR, HG_ERROR_INTERRUPT, "interrupted while reading %s", name);
    else if (!is_read)
        g_set_error(error, HG_ERROR, HG_ERROR_USAGE, "cannot read %s: %s", name, g_strerror(errno));
    else if (MAX(expected, bytes.count) > HG_MAX_SOURCE_BYTES)
        set_size_error(name, error);
    else
        source = decode(arena, name, bytes, transcode, error);
    hg_arena_free(scratch);
    return source;
}

const HgSource *hg_source_load(HgArena *arena, const char *name, const char *bytes, size_t length,
                               HgTranscoder transcode, GError **error)
{
    if (bytes == NULL)
        return read_file(arena, name, transcode, error);
    if (length > HG_MAX_SOURCE_BYTES)
        return set_size_error(name, error);
    HgTextBuffer copy = {0};
    hg_text_append(arena, &copy, bytes, length);
    return decode(arena, name, copy, transcode, error);
}

const HgSource *hg_source_read(HgArena *arena, const char *path, GError **error)
{
    return read_file(arena, path, NULL, error);
}

static uint32_t get_offset(HgLocation location)
{
    return MIN(location.offset, location.source->length);
}

uint32_t hg_location_get_line(HgLocation location)
{
    if (location.source == NULL)
        return 0;
    const uint32_t block = get_offset(location) / INDEX_BLOCK_BYTES;
    return 1 + ((const IndexedSource *)location.source)->lines_before[block] +
           count_line_ends(location.source->text + (size_t)block * INDEX_BLOCK_BYTES,
                           get_offset(location) % INDEX_BLOCK_BYTES);
}

static const char *find_line_start(HgLocation location)
{
    const char *end = memrchr(location.source->text, '\n', get_offset(location));
    return end != NULL ? end + 1 : location.source->text;
}

/* The start of the character that the location falls in. */
static const char *find_character_start(HgLocation location)
{
    const char *at = location.source->text + get_offset(location);
    while ((*at & 0xC0) == 0x80)
        at--;
    return at;
}

HgPosition hg_location_get_position(HgLocation location)
{
    if (location.source == NULL)
        return (HgPosition){0, 0};
    const glong before = g_utf8_pointer_to_offset(find_line_start(location), find_character_start(location));
    return (HgPosition){hg_location_get_line(location), (uint32_t)before + 1};
}

/* Control characters would act on the terminal. */
static void append_printable(GString *out, gunichar character)
{
    g_string_append_unichar(out, character != '\t' && g_unichar_iscntrl(character) ? 0xFFFD : character);
}

static void append_quotation(GString *out, HgLocation location, uint32_t column)
{
    const char *start = find_line_start(location), *caret = find_character_start(location);
    const char *margin = "\n";
    if (column > QUOTED_BEFORE) {
        start = g_utf8_offset_to_pointer(caret, -QUOTED_AFTER);
        margin = "\n...";
    }
    g_string_append(out, margin);
    const char *next = start;
    for (int after = 0; *next != '\0' && *next != '\n'; next = g_utf8_next_char(next)) {
        if (next >= caret && after++ == QUOTED_BEFORE) {
            g_string_append(out, "...");
            break;
        }
        append_printable(out, g_utf8_get_char(next));
    }
    g_string_append_printf(out, "%-*s", (int)strlen(margin), "\n");
    for (next = start; next < caret; next = g_utf8_next_char(next)) {
        const gunichar character = g_utf8_get_char(next);
        if (!g_unichar_iszerowidth(character))
            g_string_append(out, character == '\t' ? "\t" : g_unichar_iswide(character) ? "  " : " ");
    }
    g_string_append_c(out, '^');
}

char *hg_location_describe(HgLocation location, const char *severity, const char *message)
{
    GString *out = g_string_new(NULL);
    const HgPosition position = hg_location_get_position(location);
    if (location.source != NULL)
        g_string_printf(out, "%s:%u:%u: ", location.source->name, position.line, position.column);
    g_string_append_printf(out, "%s: ", severity);
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    for (const char *next = valid; *next != '\0'; next = g_utf8_next_char(next)) {
        if (*next == '\n')
            g_string_append_c(out, '\n');
        else
            append_printable(out, g_utf8_get_char(next));
    }
    if (location.source != NULL)
        append_quotation(out, location, position.column);
    return g_string_free(out, FALSE);
}

bool hg_fail_at(GError **error, HgLocation location, const char *message)
{
    g_autofree char *located = hg_location_describe(location, "error", message);
    g_set_error_literal(error, HG_ERROR, HG_ERROR_INPUT, located);
    return false;
}
