/* What the portfolio knows about an engine besides its HgEngine. */
#pragma once

#include "engines/engine.h"

typedef enum {
    /* Kinds of query that only the engines with the trait get */
    HG_ENGINE_GOALS = 1 << 0,
    HG_ENGINE_CTL = 1 << 1,
    HG_ENGINE_PROBABILITY = 1 << 2,
    HG_ENGINE_RANDOM_CONJUNCTION = 1 << 3,
    /* It fires steps on exact markings, and relies neither on monotonicity nor on the marking equation. */
    HG_ENGINE_EXTENDED_ARCS = 1 << 4,
    /* Queries with HgQuery.is_extended: without `equifair`, with it, or even with an expansion error */
    HG_ENGINE_EXTENDED_QUERIES = 1 << 5,
    HG_ENGINE_EQUIFAIRNESS = 1 << 6,
    HG_ENGINE_ANY_ASSUMPTION = 1 << 7,
    /* It does nothing but apply reductions. */
    HG_ENGINE_REDUCTION = 1 << 8,
    /* It gains nothing from fewer states, so hg_job_suspend_others() leaves it on the original model. */
    HG_ENGINE_SYMBOLIC = 1 << 9,
    /* For HgShard: another seed makes it a different search; every shard runs it. */
    HG_ENGINE_RANDOMIZED = 1 << 10,
    HG_ENGINE_EVERY_SHARD = 1 << 11,
} HgEngineTrait;

/* False if `engine` is NULL. */
bool hg_engine_has_trait(const HgEngine *engine, HgEngineTrait trait);
