/* Reads a proof's table of configurations, and enumerates the successors of the current one. The cost of each
 * is independent of the empty channels. docs/proofs/configurations.md has the format. */
#pragma once

#include "checker/checker.h"
#include "model/marking_index.h"
#include "transform/symmetry/canonicalizer.h"

typedef struct HgConfigurationCursor HgConfigurationCursor;

/* The first member of a checker's own type. */
struct HgConfigurationCursor {
    HgCheckContext *context;
    const HgModel *model;
    const HgPermutationGroup *group; /* NULL, or the table lists representatives under it */
    /* Called for each successor, and each initial configuration, once it fits the capacities. */
    void (*visit)(HgConfigurationCursor *cursor);

    /* The current configuration */
    HgControl *control;
    HgWord *contents;
    HgIndices nonempty_channels;
    /* The successor. Only the channels in the sorted list `next_channels` are valid; the others are empty. */
    HgControl *next_control;
    HgWord *next_contents;
    HgIndices next_channels;

    HgVarintWriter key; /* of hg_cursor_encode_successor() */

    /* Scratch space */
    HG_VECTOR(HgLetter) letters, next_letters;
    uint32_t overflow_count;
    HgMarkingIndex index;
    HgCanonicalizer *canonicalizer;
    HgIndices all_channels;
    HgControl *image_control;
    HgWord *dense_contents; /* all empty between calls */
    HgPermutedContents image_contents;
};

HgConfigurationCursor hg_cursor_new(HgCheckContext *context, const HgModel *model,
                                    const HgPermutationGroup *group,
                                    void (*visit)(HgConfigurationCursor *cursor));

/* Reads the contents of the current configuration, which follow its control state in `table`. */
void hg_cursor_read_contents(HgConfigurationCursor *cursor, HgVarintReader *table);
/* Sets cursor->key to the table's encoding of the representative of the successor, or of its contents alone.
 * Returns its control state. */
const HgControl *hg_cursor_encode_successor(HgConfigurationCursor *cursor, bool includes_control);

/* Includes each step and fault that is possible in the current configuration. All are valid until the next
 * call. */
HgSteps hg_cursor_list_steps(HgConfigurationCursor *cursor, HgStepper *stepper);

/* `start` has the slots and channels of cursor->model. */
void hg_cursor_visit_initial(HgConfigurationCursor *cursor, const HgModel *start);
/* Visits the maximal outcomes of a possible step. */
void hg_cursor_visit_outcomes(HgConfigurationCursor *cursor, const HgStep *step);
/* Visits the result of each single loss in `channel`. */
void hg_cursor_visit_losses(HgConfigurationCursor *cursor, HgIndex channel);
