#include "engines/safety/reach.h"

#include "engines/safety/forward.h"

/* Finer levels may give an exact set. Their work is limited relative to that of level 1. */
enum { MAX_LEVEL = 10 };

void hg_reach_compute(HgJob *job, gpointer data)
{
    HgReach *reach = data;
    HgForwardOptions options = {.keeps_capacities = true};
    for (options.level = 1; options.level <= MAX_LEVEL && !reach->exact; options.level++) {
        HgArena *arena = hg_arena_new_child(job->arena);
        const HgInvariant *set = hg_compute_forward_invariant(job, arena, options);
        if (!set->is_closed)
            return;
        if (options.level == 1)
            options.work_limit =
                HG_TUNED(job->budget, reach_base_work) + HG_TUNED(job->budget, reach_work_factor) * set->work;
        /* A finer superset is longer to read, so it is kept only if it has fewer control states. */
        if (reach->set != NULL && set->is_coarsened && set->first_row.count >= reach->set->first_row.count) {
            hg_arena_free(arena);
            continue;
        }
        hg_arena_detach(arena);
        hg_reach_clear(reach);
        *reach = (HgReach){arena, set, !set->is_coarsened, set->may_fault};
    }
}

void hg_reach_clear(HgReach *reach)
{
    hg_arena_free(reach->arena);
    *reach = (HgReach){0};
}
