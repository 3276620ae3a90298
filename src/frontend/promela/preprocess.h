/* Runs the system's C preprocessor on untrusted text, within limits on time, memory and output. */
#pragma once

#include "ir/ir.h"
#include "util/parse_context.h"

/* The file name that line markers give to `source` itself. */
#define HG_PML_MAIN_FILE "<stdin>"

/* The preprocessed text, with line markers; or ir->source itself if it has no directive and there are no
 * `defines`, which are "NAME=VALUE", end in NULL, and may be NULL. Adds the included files to
 * ir->source_ranges. */
const HgSource *hg_pml_preprocess(HgParseContext *context, HgIr *ir, const char *const *defines);

/* The file that a line marker in the preprocessed text of `source` names; NULL unless it is a regular file.
 */
const HgSource *hg_pml_load_included_file(HgParseContext *context, const HgSource *source, const char *name);

/* The start of line `line`, counted from 1; or the end of `source` if it has fewer lines. */
HgLocation hg_pml_find_line(const HgSource *source, uint64_t line);

/* An HgTranscoder that reads ISO-8859-1. SPIN accepts any bytes in comments and strings. */
const char *hg_pml_transcode(HgArena *arena, const char *bytes, size_t length);
