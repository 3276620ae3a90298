#include "engines/engine_registry.h"

/* ENGINE(x, traits) registers `const HgEngine hg_x_engine` with a set of HgEngineTrait. Engines of equal
 * start priority start in this order. */
/* clang-format off */
#define ENGINES \
    ENGINE(goal_graph, HG_ENGINE_GOALS) \
    ENGINE(goal_walk, HG_ENGINE_GOALS | HG_ENGINE_RANDOMIZED) \
    ENGINE(ctl_graph, HG_ENGINE_CTL) \
    ENGINE(ctl_linear, HG_ENGINE_CTL) \
    ENGINE(ctl_saturation, HG_ENGINE_CTL) \
    ENGINE(ctl_recovery, HG_ENGINE_CTL) \
    ENGINE(walk, HG_ENGINE_RANDOMIZED) \
    ENGINE(cover, 0) \
    ENGINE(constraints, 0) \
    ENGINE(stubborn, HG_ENGINE_REDUCTION) \
    ENGINE(reduce, HG_ENGINE_EXTENDED_QUERIES | HG_ENGINE_REDUCTION | HG_ENGINE_EVERY_SHARD) \
    ENGINE(cartesian, 0) \
    ENGINE(pairs, 0) \
    ENGINE(forward, 0) \
    ENGINE(backward, 0) \
    ENGINE(guess, HG_ENGINE_RANDOMIZED) \
    ENGINE(slice, 0) \
    ENGINE(induction, HG_ENGINE_SYMBOLIC) \
    ENGINE(local_induction, HG_ENGINE_SYMBOLIC) \
    ENGINE(message_sets, HG_ENGINE_SYMBOLIC) \
    ENGINE(stabilization, HG_ENGINE_SYMBOLIC) \
    ENGINE(explore, HG_ENGINE_EXTENDED_ARCS) \
    ENGINE(capacities, HG_ENGINE_EXTENDED_ARCS) \
    ENGINE(insensitivity, 0) \
    ENGINE(descent, 0) \
    ENGINE(random, 0) \
    ENGINE(random_conjuncts, HG_ENGINE_RANDOM_CONJUNCTION) \
    ENGINE(intervals, HG_ENGINE_PROBABILITY) \
    ENGINE(unreachable_target, HG_ENGINE_PROBABILITY) \
    ENGINE(pump, 0) \
    ENGINE(bound, HG_ENGINE_EXTENDED_ARCS) \
    ENGINE(unassumed, HG_ENGINE_ANY_ASSUMPTION) \
    ENGINE(monitor, HG_ENGINE_ANY_ASSUMPTION) \
    ENGINE(optional, HG_ENGINE_EXTENDED_QUERIES) \
    ENGINE(counters, HG_ENGINE_EQUIFAIRNESS) \
    ENGINE(sweep, HG_ENGINE_EXTENDED_ARCS | HG_ENGINE_EXTENDED_QUERIES) \
    ENGINE(prefix, HG_ENGINE_EXTENDED_QUERIES) \
    ENGINE(prefix_sre, HG_ENGINE_EXTENDED_QUERIES) \
    ENGINE(random_walk, HG_ENGINE_EXTENDED_QUERIES | HG_ENGINE_RANDOMIZED) \
    ENGINE(prefix_symmetric, HG_ENGINE_EXTENDED_QUERIES) \
    ENGINE(circulation, HG_ENGINE_EXTENDED_QUERIES) \
    ENGINE(linear, HG_ENGINE_SYMBOLIC) \
    ENGINE(regular, 0) \
    ENGINE(send_order, 0) \
    ENGINE(state_machines, 0) \
    ENGINE(lossless_walk, HG_ENGINE_RANDOMIZED) \
    ENGINE(karp_miller, 0) \
    ENGINE(queue_rank, 0) \
    ENGINE(premise, 0) \
    ENGINE(lemma, 0) \
    /* end of the list */

#define ENGINE(name, traits) extern const HgEngine hg_##name##_engine;
ENGINES
#undef ENGINE

#define ENGINE(name, traits) &hg_##name##_engine,
const HgEngine *const hg_engines[] = {ENGINES NULL};
#undef ENGINE

#define ENGINE(name, traits) traits,
static const uint32_t engine_traits[] = {ENGINES};
/* clang-format on */

bool hg_engine_has_trait(const HgEngine *engine, HgEngineTrait trait)
{
    for (size_t i = 0; hg_engines[i] != NULL; i++)
        if (hg_engines[i] == engine)
            return engine_traits[i] & trait;
    return false;
}

static bool supports_extended_query(const HgEngine *engine, const HgQuery *query)
{
    return hg_engine_has_trait(engine, HG_ENGINE_ANY_ASSUMPTION) ||
           (query->expansion_error == NULL &&
            hg_engine_has_trait(engine, query->has_equifairness ? HG_ENGINE_EQUIFAIRNESS
                                                                : HG_ENGINE_EXTENDED_QUERIES));
}

bool hg_engine_supports_query(const HgEngine *engine, const HgQuery *query)
{
    if (query->kind == HG_QUERY_CTL)
        return hg_engine_has_trait(engine, HG_ENGINE_CTL);
    if (query->is_extended && !supports_extended_query(engine, query))
        return false;
    if (query->kind == HG_QUERY_PROBABILITY)
        return hg_engine_has_trait(engine, HG_ENGINE_PROBABILITY);
    if (query->kind == HG_QUERY_RANDOM_CONJUNCTION)
        return hg_engine_has_trait(engine, HG_ENGINE_RANDOM_CONJUNCTION);
    if (query->kind == HG_QUERY_GOALS)
        return hg_engine_has_trait(engine, HG_ENGINE_GOALS);
    return !query->model->has_extended_arcs || hg_engine_has_trait(engine, HG_ENGINE_EXTENDED_ARCS);
}
