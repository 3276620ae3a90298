/* The conditions on a strong stubborn set (Valmari, "Stubborn Sets for Reduced State Space Generation",
 * 1991), for nets and communicating machines over reliable channels. docs/proofs/goals.md has the theorem.
 *
 * A set consists of groups. A group is a component with several states, or one rule of any other component. A
 * port is the sending or the receiving end of a channel, and is closed if the set has every group that uses
 * it. A set is stubborn in a configuration if, for each of its steps there,
 *   - the step is enabled and hg_transfer_list_conflicts() gives only closed ports, or
 *   - hg_transfer_find_enabling_port() gives a closed port for one of its transfers. */
#pragma once

#include "model/contents.h"
#include "property/query.h"

typedef HG_VECTOR(const HgStep *) HgStepList;

typedef struct {
    const HgSlot *slot; /* the state of its component */
    HgStepList *steps;  /* for each value of `slot` */
} HgRuleGroup;

typedef struct {
    HgIndex group_count, port_count;
    HgIndex *rule_groups;   /* for each rule */
    HgIndices *port_groups; /* for each port, without repeats */
    HgRuleGroup *groups;
} HgConflicts;

/* The steps of `group` in `control`, enabled or not. */
static inline HgStepList hg_conflicts_get_steps(const HgConflicts *conflicts, HgIndex group,
                                                const HgControl *control)
{
    return conflicts->groups[group].steps[hg_control_get(conflicts->groups[group].slot, control)];
}

/* NULL unless stubborn sets preserve the goals of `query`. */
const HgConflicts *hg_conflicts_new(HgArena *arena, const HgQuery *query);

/* Stores the ports whose steps may disable `transfer` or not commute with it. Returns their number. */
uint32_t hg_transfer_list_conflicts(const HgModel *model, const HgTransfer *transfer, HgIndex ports[2]);

/* A port of which some step must fire before `transfer` is enabled, or HG_NONE if it is enabled. */
HgIndex hg_transfer_find_enabling_port(const HgModel *model, const HgTransfer *transfer,
                                       const HgWord *contents);
