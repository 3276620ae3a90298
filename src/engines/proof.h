/* Writing the members and tables that several kinds of proof have in common. */
#pragma once

#include "engines/engine.h"
#include "ts/record.h"
#include "util/intern.h"
#include "util/varint_array.h"

/* {"kind": kind}. The arena holds the reference, so that unwinding frees it. */
json_t *hg_proof_new(HgArena *arena, const char *kind);
void hg_proof_set_table(HgArena *arena, json_t *proof, const char *key, const HgVarintWriter *table);

/* Sets the member `key` to a table of `items`. */
void hg_proof_set_indices(HgArena *arena, json_t *proof, const char *key, const HgIndex *items, size_t count);

/* Writes `count`, then `items`. */
void hg_put_indices(HgArena *arena, HgVarintWriter *table, const HgIndex *items, size_t count);
/* Writes twice the absolute value, plus 1 if it is negative. */
void hg_put_signed(HgArena *arena, HgVarintWriter *table, int64_t number);
void hg_put_control(HgArena *arena, HgVarintWriter *table, const HgModel *model, const HgControl *control);
/* Decodes `record` and writes it as in docs/proofs/configurations.md. Returns its length in words. */
uint32_t hg_put_record(HgArena *arena, HgVarintWriter *table, HgCodec *codec, const uint32_t *record);
/* Sets the member "table" to the records at heap + refs.at[i]. */
void hg_proof_set_records(HgArena *arena, json_t *proof, const HgModel *model, const uint32_t *heap,
                          HgIndices refs);

/* The "views" table of a proof: distinct words, each open or closed. */
typedef struct {
    HgArena *arena;
    HgIntern *indices;
    HgVarintWriter table;
} HgViewTable;

HgViewTable hg_view_table_new(HgArena *arena);
/* Returns the index of the view. The empty closed word has index 0. */
HgIndex hg_view_table_add(HgViewTable *views, HgWord word, bool is_open);

/* Writes the control state of `state`, then a view for each reliable channel, and for each lossy one as well
 * if `includes_lossy`. */
void hg_put_configuration(HgViewTable *views, HgVarintWriter *table, const HgCodec *state,
                          bool includes_lossy);

/* Reports that the query holds because `stronger`, the answer to a stronger or equivalent claim, does. The
 * proof of that claim is nested in one of `kind`. */
void hg_report_implied_proof(HgJob *job, const char *method, const char *kind, HgAnswer stronger);
