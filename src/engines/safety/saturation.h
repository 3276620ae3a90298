/* The loop of backward saturation: the upward-closed sets that contain the targets, then their predecessors,
 * breadth-first. The engine's callbacks handle each new set. */
#pragma once

#include "engines/safety/backward_run.h"
#include "engines/safety/invariant.h"
#include "engines/safety/predecessors.h"
#include "engines/safety/upward_sets.h"

typedef struct {
    HgIndex successor;  /* an element; HG_NONE for a target */
    HgIndex case_index; /* a case: the step to the successor, or the target's fault, or HG_NONE */
} HgElementOrigin;

typedef struct {
    HgElementOrigin origin;
    /* The expanded element that includes it: itself, once it is expanded; HG_NONE if it was dropped. */
    HgIndex subsumer;
    size_t covers_end; /* in `covers` */
} HgElement;

/* The first member of an engine's own type, which holds the data of the callbacks. */
typedef struct HgSaturation HgSaturation;
struct HgSaturation {
    /* For an upward-closed set that no element includes. It may add one that does. False stops the
     * saturation. */
    bool (*admit_set)(HgSaturation *search, const HgUpwardSet *upward_set, HgElementOrigin origin);
    /* Whether to skip an element that is about to be expanded. */
    bool (*skips_element)(HgSaturation *search, HgIndex element);
    bool keeps_depths; /* only an element of the same depth subsumes another, so chains are shortest */
    HgJob *job;
    const HgCartesian *cartesian;
    HgPredecessors *predecessors;

    /* Of the latest saturation */
    HgArena *arena;
    HgUpwardSets *upward_sets;
    HG_VECTOR(HgElement) elements;
    HgElementOrigin origin; /* of the upward-closed sets being offered */
    HgIndices covers; /* for a proof: what includes each target, then each predecessor of each element */
    size_t targets_end;
};

/* Fills in all but the first three fields. */
void hg_saturation_init(HgSaturation *search, HgJob *job);
/* Discards any earlier saturation and runs a new one. Returns false if a callback stopped it. */
bool hg_saturation_run(HgSaturation *search);
HgIndex hg_saturation_add(HgSaturation *search, const HgUpwardSet *upward_set, HgElementOrigin origin);

/* The step of the origin's case, or NULL. */
const HgStep *hg_saturation_get_step(const HgSaturation *search, HgElementOrigin origin);

/* Reports the proof. `invariant` excludes the sets that were not admitted or were skipped; NULL if there are
 * none. */
void hg_saturation_report_proof(HgSaturation *search, const char *method, const HgInvariant *invariant);
