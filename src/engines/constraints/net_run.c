#include "engines/constraints/net_run.h"

#include "util/debug.h"

bool hg_net_is_exact(const HgModel *model)
{
    HG_EACH (channel, model->channels)
        if (!hg_channel_is_unbounded(channel))
            return false;
    return hg_model_is_vas(model);
}

/* State of a backward pass over a firing sequence: the tokens that the suffix requires, and the marking
 * before it. */
typedef struct {
    const HgNet *net;
    int64_t *required, *tokens;
} StemSlicer;

static void apply_transition(int64_t *tokens, const HgTransition *transition, int times)
{
    HG_EACH (arc, transition->takes)
        tokens[arc->place] -= times * (int64_t)arc->tokens;
    HG_EACH (arc, transition->gives)
        tokens[arc->place] += times * (int64_t)arc->tokens;
}

static void require_inputs(const StemSlicer *slicer, const HgTransition *transition)
{
    HG_EACH (arc, transition->gives)
        slicer->required[arc->place] = MAX(slicer->required[arc->place] - arc->tokens, 0);
    HG_EACH (arc, transition->takes)
        slicer->required[arc->place] += arc->tokens;
}

static bool has_deficit(const StemSlicer *slicer, HgIndex place)
{
    return slicer->required[place] > slicer->tokens[place] && !slicer->net->places.at[place].open;
}

/* The number of places of `transition` that have fewer tokens than required. */
static int64_t count_deficits(const StemSlicer *slicer, const HgTransition *transition)
{
    int64_t count = 0;
    HG_EACH (arc, transition->takes)
        count += has_deficit(slicer, arc->place);
    HG_EACH (arc, transition->gives)
        count += has_deficit(slicer, arc->place) && hg_arcs_get_tokens(transition->takes, arc->place) == 0;
    return count;
}

/* The earliest index, from `end` backwards, whose marking has the required tokens. Sets slicer->tokens to
 * that marking. Scanning at most MAX_LOOKBACK past the best index keeps the whole pass linear. */
static size_t find_earliest_sufficient(const StemSlicer *slicer, HgIndices firings, size_t end)
{
    enum { MAX_LOOKBACK = 256 };
    size_t best = end, at = end;
    for (int64_t deficit_count = 0; at > 0 && best - at < MAX_LOOKBACK;) {
        const HgTransition *transition = &slicer->net->transitions.at[firings.at[--at]];
        deficit_count -= count_deficits(slicer, transition);
        apply_transition(slicer->tokens, transition, -1);
        deficit_count += count_deficits(slicer, transition);
        best = deficit_count == 0 ? at : best;
    }
    hg_budget_charge(hg_arena_get_budget(slicer->net->arena), 1 + (int64_t)(end - at));
    for (; at < best; at++)
        apply_transition(slicer->tokens, &slicer->net->transitions.at[firings.at[at]], 1);
    return best;
}

/* The firings of the stem that are needed, last first. */
static HgIndices slice_stem(HgArena *arena, const StemSlicer *slicer, HgIndices stem)
{
    for (size_t i = 0; i < slicer->net->places.count; i++)
        slicer->tokens[i] = slicer->net->places.at[i].initial;
    HG_EACH (transition, stem)
        apply_transition(slicer->tokens, &slicer->net->transitions.at[*transition], 1);
    HgIndices kept = {0};
    for (size_t end = find_earliest_sufficient(slicer, stem, stem.count); end > 0;
         end = find_earliest_sufficient(slicer, stem, end)) {
        const HgTransition *transition = &slicer->net->transitions.at[stem.at[--end]];
        apply_transition(slicer->tokens, transition, -1);
        require_inputs(slicer, transition);
        HG_PUSH(arena, kept, stem.at[end]);
    }
    return kept;
}

static void keep_tokens(HgRun *run, HgIndex place, int64_t tokens)
{
    if (tokens > UINT32_MAX / 2)
        hg_budget_stop(hg_arena_get_budget(run->arena), HG_STOP_INCONCLUSIVE);
    hg_run_keep(run, place, (HgWord){NULL, (uint32_t)tokens});
}

static void add_move(HgRun *run, const StemSlicer *slicer, HgIndex transition)
{
    hg_run_add(run, slicer->net->transitions.at[transition].rule, HG_NONE);
    apply_transition(slicer->tokens, &slicer->net->transitions.at[transition], 1);
}

/* A lossy place must end the loop as it began it. */
static void add_loop(HgRun *run, const StemSlicer *slicer, HgIndexView loop)
{
    const int64_t *before = HG_COPY(run->arena, int64_t, slicer->tokens, slicer->net->places.count);
    run->ending = HG_END_LOOP;
    run->loop = (HgIndex)run->moves.count;
    HG_EACH (transition, loop)
        add_move(run, slicer, *transition);
    for (HgIndex i = 0; i < slicer->net->places.count; i++)
        if (slicer->tokens[i] > before[i] && run->model->channels.at[i].kind == HG_LOSSY)
            keep_tokens(run, i, before[i]);
}

const HgRun *hg_net_build_run(HgArena *arena, const HgNet *net, HgIndices firings, HgIndex loop,
                              HgNetArcs min_marking)
{
    const StemSlicer slicer = {net, HG_NEW(arena, int64_t, net->places.count),
                               HG_NEW(arena, int64_t, net->places.count)};
    const size_t stem_length = MIN(loop, firings.count);
    HG_ASSERT(loop == HG_NONE || loop < firings.count);
    HG_EACH (arc, min_marking)
        slicer.required[arc->place] = arc->tokens;
    for (size_t i = firings.count; i-- > stem_length;)
        require_inputs(&slicer, &net->transitions.at[firings.at[i]]);
    const HgIndices stem = slice_stem(arena, &slicer, (HgIndices){firings.at, stem_length, 0});
    HgRun *run = hg_run_new(arena, net->model, &net->model->slots.at[0].initial);
    for (HgIndex i = 0; i < net->places.count; i++)
        if (slicer.required[i] > slicer.tokens[i])
            keep_tokens(run, i, slicer.tokens[i] = slicer.required[i]);
    for (size_t i = stem.count; i-- > 0;)
        add_move(run, &slicer, stem.at[i]);
    if (loop != HG_NONE)
        add_loop(run, &slicer, (HgIndexView){firings.at + loop, firings.count - loop});
    return run;
}
