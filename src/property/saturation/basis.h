/* The finite basis of the upward closure of the witnesses of a state claim or a deadlock.
 *
 * Losses make the reachable set downward closed, so a witness is reachable if and only if its upward closure
 * is (Abdulla and Jonsson). An unbounded reliable channel is treated as lossy, which only adds witnesses. */
#pragma once

#include "model/cases.h"
#include "property/query.h"

/* In a word on a reliable(K) channel, it stands for any letter. */
#define HG_ANY_LETTER ((HgLetter)UINT32_MAX)

typedef struct {
    HgIndex channel;
    HgWord word;
} HgChannelConstraint;

/* The configurations that agree with `cube` and satisfy each constraint: its word is a subword of the
 * channel, or the whole contents if the channel is reliable(K). Constraints are sorted by channel. */
typedef struct {
    HgCube cube;
    HG_ARRAY_VIEW(HgChannelConstraint) constraints;
} HgUpwardSet;

/* The first member of the caller's own type, which holds the data of the callbacks. */
typedef struct HgBasisReader HgBasisReader;
struct HgBasisReader {
    /* Configurations with a value or a letter for which these are false are left out. */
    bool (*may_hold)(HgBasisReader *reader, HgIndex slot, HgValue value);
    bool (*may_carry)(HgBasisReader *reader, HgIndex channel, HgLetter letter);
    /* `upward_set` lasts until it returns. False stops the enumeration. */
    bool (*visit)(HgBasisReader *reader, const HgUpwardSet *upward_set);
};

/* Visits upward-closed sets whose union contains every witness of an HG_QUERY_STATE or HG_QUERY_DEADLOCK
 * query. The minimum of each is itself a witness, unless an unbounded reliable channel or non-linear
 * arithmetic on lengths is involved. `cases` is used only for a deadlock: the model's cases, except those
 * that need a value or letter which `reader` excludes. Returns false if `reader` stopped the enumeration. */
bool hg_basis_visit(HgArena *arena, const HgQuery *query, HgGuardedSteps cases, HgBasisReader *reader);
