/* Influence between the components, slots and channels of a model, which are called nodes here.
 *
 * A cone is a set of nodes that nothing outside it can change, block or enable. The independent parts are the
 * smallest cones that also influence nothing outside them. */
#pragma once

#include "model/model.h"

typedef struct {
    const HgModel *model;
    HgIndex node_count;
    HgIndices *dependencies; /* for each node, the nodes that influence it */
    HgIndex *parts;          /* for each node, the least node of its independent part */
    bool *has_rules;         /* for each component: whether some guard is not constantly false */
} HgInfluence;

/* A component's node is its index. */
static inline HgIndex hg_get_slot_node(const HgModel *model, HgIndex slot)
{
    return (HgIndex)model->components.count + slot;
}

static inline HgIndex hg_get_channel_node(const HgModel *model, HgIndex channel)
{
    return (HgIndex)(model->components.count + model->slots.count) + channel;
}

const HgInfluence *hg_influence_new(HgArena *arena, const HgModel *model);

/* Appends the nodes that determine the value of `expr`, unsorted and with duplicates. */
void hg_expr_list_nodes(HgArena *arena, const HgModel *model, const HgExpr *expr, HgIndices *nodes);

/* Each returns a flag for each node: the least cone that contains `seeds`, or the union of their parts. */
const bool *hg_find_cone(HgArena *arena, const HgInfluence *influence, HgIndices seeds);
const bool *hg_find_parts(HgArena *arena, const HgInfluence *influence, HgIndices seeds);

/* The model of the nodes in `cone`, in `arena`, with the same numbering. Every other component stays in its
 * first initial state, which is final, and every other channel stays empty. */
HgModel *hg_model_restrict(HgArena *arena, const HgModel *model, const bool *cone);

/* Makes one rule outside `cone` a self-loop that is always enabled, so that it stands for each step of the
 * rest of the model. `model` is the restriction of `original`. Returns the rule, or HG_NONE if there is none.
 */
HgIndex hg_model_add_idle_rule(HgArena *arena, HgModel *model, const HgModel *original, const bool *cone);
