#include "engines/probability/end_components.h"

#include "util/scc.h"

typedef struct {
    HgArena *scratch;
    const HgMdp *mdp;
    HgIndex node_count;
    HgAdjacency *dependents;
    /* For each node, its choices that may lie in an end component of several nodes; then 1 for each such
     * choice, and 0 for any other. */
    uint32_t *counts;
} Decomposition;

static bool leaves_set(const HgMdp *mdp, HgIndex choice, HgIndex node, const HgIndex *sets)
{
    const HgMdpTransitions transitions = hg_mdp_get_transitions(mdp, choice);
    HG_EACH (transition, transitions)
        if (sets != NULL ? sets[transition->target] != sets[node] : transition->target != node)
            return true;
    return false;
}

/* The strongly connected components under the remaining choices. */
static void compute_components(const Decomposition *self, HgIndex *components)
{
    HgArena *arena = hg_arena_new_child(self->scratch);
    HgIndex *first = HG_NEW(arena, HgIndex, (size_t)self->node_count + 1);
    HgIndices targets = {0};
    for (HgIndex node = 0; node < self->node_count; node++) {
        HG_EACH_CHOICE (choice, self->mdp, node) {
            const HgMdpTransitions transitions = hg_mdp_get_transitions(self->mdp, choice);
            for (uint32_t i = 0; self->counts[self->node_count + choice] > 0 && i < transitions.count; i++)
                HG_PUSH(arena, targets, transitions.at[i].target);
        }
        first[node + 1] = (HgIndex)targets.count;
    }
    hg_compute_sccs(arena, self->node_count, first, targets.at, components);
    hg_arena_free(arena);
}

/* Removes the choices that can leave their component, and transitively those that can reach a node without
 * choices. Returns whether there was one. */
static bool remove_leaving_choices(const Decomposition *self, const HgIndex *components)
{
    bool has_removed = false;
    for (HgIndex node = 0; node < self->node_count; node++)
        HG_EACH_CHOICE (choice, self->mdp, node)
            if (self->counts[self->node_count + choice] > 0 &&
                leaves_set(self->mdp, choice, node, components)) {
                hg_adjacency_count_down(self->dependents, self->node_count + choice, self->counts);
                has_removed = true;
            }
    return has_removed;
}

/* For each key, the nodes that have it, from the highest to the lowest. */
static HgAdjacency *group_nodes(const Decomposition *self, const HgIndex *keys)
{
    HgEdgeList pairs = {0};
    for (HgIndex node = self->node_count; node-- > HG_MDP_SINK_COUNT;)
        HG_PUSH(self->scratch, pairs, {keys[node], node});
    HgAdjacency *groups = hg_adjacency_new(self->scratch, self->node_count, &pairs, HG_FORWARD);
    HG_RELEASE(self->scratch, pairs);
    return groups;
}

/* Sets `images` and `blocks`, and returns the end component of each node of the quotient after the sinks. The
 * original nodes are in breadth-first order, so its reverse tends to put successors first. */
static HgIndices number_nodes(const Decomposition *self, HgArena *arena, HgMdpQuotient *quotient,
                              const HgIndex *components, const HgIndex *end_components)
{
    const HgAdjacency *members = group_nodes(self, components);
    HgIndex *numbers =
        HG_NEW(self->scratch, HgIndex, self->node_count); /* by end component; 0 for none yet */
    HgIndices order = {0};
    for (HgIndex component = 0; component < self->node_count; component++) {
        const size_t first = order.count;
        const HgNeighbors nodes = hg_adjacency_get_neighbors(members, component);
        HG_EACH (node, nodes) {
            HgIndex *number = &numbers[end_components[*node]];
            if (*number == 0) {
                *number = HG_MDP_SINK_COUNT + (HgIndex)order.count;
                HG_PUSH(self->scratch, order, end_components[*node]);
            }
            quotient->images[*node] = *number;
        }
        const HgNodeRange block = {{HG_MDP_SINK_COUNT + (HgIndex)first, (HgIndex)(order.count - first)},
                                   .is_cyclic = order.count - first > 1};
        HgNodeRange *last =
            quotient->blocks.count > 0 ? &quotient->blocks.at[quotient->blocks.count - 1] : NULL;
        if (last != NULL && !last->is_cyclic && !block.is_cyclic)
            last->nodes.count += block.nodes.count;
        else
            HG_PUSH(arena, quotient->blocks, block);
    }
    for (HgIndex sink = 0; sink < HG_MDP_SINK_COUNT; sink++)
        quotient->images[sink] = sink;
    return order;
}

/* A choice is repeated until it leaves the node, so its transitions within the node are dropped. */
static void add_quotient_node(const HgMdpQuotient *quotient, const HgMdp *original, HgNeighbors members,
                              HgIndex stay_sink)
{
    HgMdp *mdp = quotient->mdp;
    bool can_stay = false;
    HG_EACH (node, members)
        HG_EACH_CHOICE (choice, original, *node) {
            const HgMdpTransitions transitions = hg_mdp_get_transitions(original, choice);
            HG_EACH (transition, transitions)
                if (quotient->images[transition->target] != quotient->images[*node])
                    HG_PUSH(mdp->arena, mdp->transitions,
                            {quotient->images[transition->target], transition->weight});
            can_stay |= !hg_mdp_end_choice(mdp);
        }
    if (can_stay) {
        HG_PUSH(mdp->arena, mdp->transitions, {stay_sink, 0});
        hg_mdp_end_choice(mdp);
    }
    hg_mdp_end_node(mdp);
}

HgMdpQuotient hg_collapse_end_components(HgArena *arena, const HgMdp *mdp, HgIndex stay_sink)
{
    HgArena *scratch = hg_arena_new_child(arena);
    const HgIndex node_count = hg_mdp_count_nodes(mdp);
    const Decomposition self = {scratch, mdp, node_count, hg_mdp_list_dependents(scratch, mdp),
                                HG_NEW(scratch, uint32_t, (size_t)node_count + hg_mdp_count_choices(mdp))};
    for (HgIndex node = 0; node < node_count; node++)
        HG_EACH_CHOICE (choice, mdp, node)
            self.counts[node] += self.counts[node_count + choice] = leaves_set(mdp, choice, node, NULL);
    HgIndex *components = HG_NEW(scratch, HgIndex, node_count);
    compute_components(&self, components);
    HgIndex *end_components = HG_COPY(scratch, HgIndex, components, node_count);
    while (remove_leaving_choices(&self, end_components))
        compute_components(&self, end_components);

    HgMdpQuotient quotient = {.mdp = hg_mdp_new(arena, mdp->weights),
                              .images = HG_NEW(arena, HgIndex, node_count)};
    const HgIndices order = number_nodes(&self, arena, &quotient, components, end_components);
    const HgAdjacency *members = group_nodes(&self, end_components);
    HG_EACH (end_component, order)
        add_quotient_node(&quotient, mdp, hg_adjacency_get_neighbors(members, *end_component), stay_sink);
    hg_arena_free(scratch);
    return quotient;
}
