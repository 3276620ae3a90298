/* Input text, and errors located in it. Every reader takes its text from here. */
#pragma once

#include "util/arena.h"
#include "util/error.h"

enum { HG_MAX_SOURCE_BYTES = 256 << 20 };

/* Valid UTF-8 in NFC, ending in its only NUL, with no byte-order mark, and \n as its only line end. */
typedef struct {
    const char *name;
    const char *text;
    uint32_t length;
} HgSource;

typedef struct {
    const HgSource *source; /* NULL: nowhere */
    uint32_t offset;
} HgLocation;

typedef struct {
    uint32_t line, column; /* from 1; a column counts characters */
} HgPosition;

/* Converts `bytes`, which are not UTF-8, from the encoding that they declare. Returns NUL-terminated UTF-8 in
 * `arena`, or NULL if they are malformed. */
typedef const char *(*HgTranscoder)(HgArena *arena, const char *bytes, size_t length);

/* The text of `bytes`, or if that is NULL of the file `name`. `transcode` may be NULL. NULL on an error. */
const HgSource *hg_source_load(HgArena *arena, const char *name, const char *bytes, size_t length,
                               HgTranscoder transcode, GError **error);

/* `path` may be "-". Returns NULL on an error. */
const HgSource *hg_source_read(HgArena *arena, const char *path, GError **error);

/* Takes time linear in the column. */
HgPosition hg_location_get_position(HgLocation location);
/* Only the line, in constant time; 0 for nowhere. */
uint32_t hg_location_get_line(HgLocation location);
/* "file:line:column: severity: message", then the line and a caret. The caller frees it. */
char *hg_location_describe(HgLocation location, const char *severity, const char *message);

/* Sets `error` to an HG_ERROR_INPUT at `location`. Returns false. */
bool hg_fail_at(GError **error, HgLocation location, const char *message);
