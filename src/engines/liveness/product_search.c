#include "engines/liveness/product_search.h"

#include "engines/executor.h"
#include "engines/liveness/extreme_fairness.h"
#include "engines/liveness/ranking_proof.h"
#include "runtime/tuning.h"
#include "trace/replay.h"
#include "ts/path.h"
#include "ts/symmetry_ts.h"

/* Prefixes and certificates store each token as a letter, and certificates have a word for each place. */
enum { MAX_PLACES = 4096, MAX_TOKENS = 4096 };

bool hg_product_search_applies(const HgQuery *query)
{
    const HgModel *model = query->model;
    if (query->kind != HG_QUERY_FAIR_RUN)
        return false;
    if (model->counter_count == 0)
        return true;
    HG_EACH (place, model->channels)
        if (place->initial.count > MAX_TOKENS)
            return false;
    HG_EACH (rule, model->rules)
        HG_EACH (arc, rule->actions)
            if (arc->word.count > MAX_TOKENS)
                return false;
    return model->channels.count <= MAX_PLACES;
}

static HgWord get_prefix(const HgCodec *codec, const uint32_t *depths, HgIndex channel, bool *is_open)
{
    const HgChannelPrefix prefix = hg_get_channel_prefix(codec, depths, channel);
    *is_open = prefix.is_open;
    return prefix.word;
}

const HgTs *hg_product_search_build_ts(const HgJob *job, HgArena *arena,
                                       const HgProductSearchOptions *options)
{
    const HgModelTsOptions exact = {.bound_policy = options->drops_overflow ? HG_BOUND_CAPACITY_DROPPING
                                                                            : HG_BOUND_CAPACITY,
                                    .has_loss_edges = options->product.condition->observes_enabledness,
                                    .has_all_loss_edges = options->product.condition->observes_contents,
                                    .bounds_total = options->bounds_total};
    const bool is_abstract = options->depths != NULL;
    const HgTs *base = is_abstract ? hg_prefix_ts_new(arena, job->model, options->depths, options->invariant)
                                   : hg_model_ts_new(arena, job->model, exact);
    HgProductOptions product = options->product;
    product.get_prefix = is_abstract ? get_prefix : NULL;
    product.depths = options->depths;
    return hg_product_ts_new(arena, hg_reduction_set_wrap_ts(&options->reductions, arena, base), product);
}

HgProductSearch *hg_product_search_new(HgJob *job, HgProductSearchOptions options)
{
    HgArena *arena = hg_arena_new_child(job->arena);
    HgGraph *graph = hg_graph_new(arena, (HgIndex)options.product.condition->marks.count);
    /* A bad prefix is a witness only if it is a real run, and if a fair run continues it. */
    const bool accepts_bad_prefix = options.depths == NULL && job->query->always_feasible;
    options.max_node_count = options.max_node_count != 0 ? options.max_node_count : SIZE_MAX;
    HgProductSearch search = {job, arena, options, .graph = graph,
                              .next_check = HG_TUNED(job->budget, emptiness_first_check)};
    search.bfs = hg_bfs_new(
        arena, (HgBfsOptions){.ts = hg_product_search_build_ts(job, arena, &options),
                              .executor = hg_job_get_executor(job),
                              .channel_bound = options.channel_bound,
                              .stop_flags = HG_STATE_BLOCKED | (accepts_bad_prefix ? HG_STATE_BAD_PREFIX : 0),
                              .graph = graph,
                              .stepper = options.stepper});
    return HG_COPY(arena, HgProductSearch, &search, 1);
}

const HgCodec *hg_product_search_decode_node(const HgProductSearch *search, HgIndex node)
{
    HgCodec *codec = search->bfs->worker->context->codec;
    hg_codec_decode(codec, hg_bfs_get_node_record(search->bfs, node) + search->bfs->options.ts->header_words);
    return codec;
}

/* NULL unless the graph is a quotient. */
static HgQuotient *create_quotient(const HgProductSearch *search, HgArena *arena)
{
    const HgSymmetry *symmetry = hg_reduction_set_get_symmetry(&search->options.reductions);
    if (symmetry == NULL)
        return NULL;
    HgGraph *graph = search->graph;
    const HgPoint **permutations = HG_NEW(arena, const HgPoint *, graph->labels.count);
    for (size_t label = 0; label < graph->labels.count; label++)
        permutations[label] =
            hg_symmetry_ts_get_permutation(search->bfs->options.ts, graph->labels.at[label].permutation);
    return hg_quotient_new(arena, graph, symmetry, permutations);
}

/* `region` is accepting. Returns false if it is part of a quotient, and no lasso in it is found. */
static bool build_lasso(HgArena *arena, const HgEmptiness *problem, HgRegion region, HgPath *path)
{
    if (problem->quotient == NULL && problem->filter == NULL) {
        *path = hg_find_fair_lasso(arena, region, problem->condition);
        return true;
    }
    const HgIndices cycle = problem->filter != NULL
                                ? hg_find_extremely_fair_cycle(problem->filter, region, problem->condition)
                                : hg_quotient_find_fair_cycle(problem->quotient, region, problem->condition);
    if (cycle.count > 0)
        *path = hg_find_lasso_through(arena, problem->graph, &cycle);
    return cycle.count > 0;
}

static bool find_lasso(HgProductSearch *search, HgPath *path)
{
    HgArena *arena = hg_arena_new_child(search->arena);
    const HgCondition *condition = search->options.product.condition;
    search->is_inconclusive = false;
    const bool needs_proof = hg_product_search_is_exhaustive(search) && search->job->proof_requested;
    const HgEmptiness problem = {.graph = search->graph,
                                 .condition = &condition->root,
                                 .choices = condition->choices,
                                 .quotient = create_quotient(search, arena),
                                 .executor = hg_job_get_executor(search->job),
                                 .synthesizer = search->options.synthesizer,
                                 .filter = hg_extreme_filter_new(arena, search),
                                 .record = needs_proof ? HG_NEW(arena, HgDecomposition, 1) : NULL};
    const HgRegion region = hg_find_fair_region(arena, &problem);
    if (region.count > 0 && build_lasso(arena, &problem, region, path))
        return true;
    search->is_inconclusive =
        region.count > 0 || (problem.quotient != NULL && problem.quotient->is_incomplete);
    if ((search->decomposition = problem.record) == NULL)
        hg_arena_free(arena);
    return false;
}

bool hg_product_search_find_path(HgProductSearch *search, HgPath *path, HgEnding *ending)
{
    HgBfs *bfs = search->bfs;
    for (;;) {
        search->next_check = MIN(search->next_check, search->options.max_node_count);
        for (bool can_advance = true; can_advance;) {
            can_advance = hg_bfs_advance(bfs, search->next_check);
            hg_job_set_progress(search->job, search->graph->nodes.count, "nodes");
        }
        const HgStateFlags flags = bfs->flags & bfs->options.stop_flags;
        if (flags != 0) {
            const bool is_blocked =
                flags == HG_STATE_BLOCKED ||
                (flags != HG_STATE_BAD_PREFIX && hg_bfs_get_flagged_node(bfs, HG_STATE_BLOCKED) <=
                                                     hg_bfs_get_flagged_node(bfs, HG_STATE_BAD_PREFIX));
            const HgStateFlag flag = is_blocked ? HG_STATE_BLOCKED : HG_STATE_BAD_PREFIX;
            bfs->options.stop_flags &= ~flag;
            *path = hg_find_path(search->arena, search->graph, hg_bfs_get_flagged_node(bfs, flag));
            *ending = is_blocked ? HG_END_BLOCKED : HG_END_BAD_PREFIX;
            return true;
        }
        search->next_check *= HG_TUNED(search->job->budget, emptiness_check_ratio);
        *ending = HG_END_LOOP;
        if (find_lasso(search, path))
            return true;
        if (hg_bfs_is_complete(bfs) || search->graph->nodes.count >= search->options.max_node_count)
            return false;
    }
}

/* The run along `path`, or NULL if it does not replay. */
static const HgRun *build_checked_run(const HgProductSearch *search, const HgTsPath *path, HgEnding ending)
{
    const HgRun *run = hg_path_build_run(search->bfs->worker->context, path, ending, NULL);
    return hg_replay(search->arena, search->job->query, run).error == NULL ? run : NULL;
}

/* Replay may fail to recognize a bad prefix, and a path that drops messages of a reliable channel may be no
 * run: the result is then NULL. Any other path that fails is an internal error, which the job reports. */
static const HgRun *build_run(const HgProductSearch *search, HgTsPath path, HgEnding ending)
{
    enum { MAX_UNROLLINGS = 3 };
    HgTsContext *context = search->bfs->worker->context;
    hg_path_concretize(search->bfs->worker, &path);
    if (ending == HG_END_BAD_PREFIX) {
        /* The automaton reads a configuration with the transition that leaves it, which may be redundant. */
        const HgRun *run = build_checked_run(search, &path, ending);
        const HgRun *shorter =
            run != NULL && --path.states.count > 0 ? build_checked_run(search, &path, ending) : NULL;
        return shorter != NULL ? shorter : run;
    }
    if (ending == HG_END_BLOCKED && search->options.product.condition->observes_contents) {
        /* The path includes every loss, and a further one would change the last configuration. */
        HgRun *run = hg_path_build_run(context, &path, HG_END_BAD_PREFIX, NULL);
        run->ending = HG_END_BLOCKED;
        const bool is_run = !search->options.drops_overflow ||
                            hg_replay(search->arena, search->job->query, run).error == NULL;
        return is_run ? run : NULL;
    }
    if (ending == HG_END_LOOP)
        hg_path_fold_loop(context, &path);
    if (!search->options.drops_overflow)
        return hg_path_build_run(context, &path, ending, NULL);
    /* A growing channel may become periodic only after a few iterations of the loop. */
    for (int i = 1;; i++) {
        const HgRun *run = build_checked_run(search, &path, ending);
        if (run != NULL || ending != HG_END_LOOP || i == MAX_UNROLLINGS)
            return run;
        for (const size_t end = path.states.count; path.loop + 1 < end;)
            HG_PUSH(search->arena, path.states, path.states.at[++path.loop]);
    }
}

const HgRun *hg_product_search_find_run(HgProductSearch *search)
{
    HgPath path;
    HgEnding ending;
    while (hg_product_search_find_path(search, &path, &ending)) {
        const HgRun *run = build_run(search, hg_bfs_convert_path(search->bfs, &path), ending);
        if (run != NULL || ending == HG_END_LOOP)
            return run;
    }
    return NULL;
}

void hg_product_search_log_inconclusive(const HgProductSearch *search)
{
    hg_job_log_reduction(
        search->job, HG_REDUCTION_SYMMETRY,
        "abandoned: fairness needs a case split that differs between interchangeable members");
}

void hg_product_search_report_proof(const HgProductSearch *search, const char *method)
{
    g_assert(hg_product_search_is_exhaustive(search) && !(search->bfs->flags & HG_STATE_BLOCKED));
    hg_job_report_proof(search->job, hg_reduction_set_qualify_method(&search->options.reductions, method));
    if (search->job->proof_requested)
        hg_job_attach_proof(search->job, hg_write_ranking_proof(search));
}
