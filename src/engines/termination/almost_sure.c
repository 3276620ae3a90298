/* Claims under `random`. With probability 1 the lossy channels are all empty infinitely often (Abdulla,
 * Bertrand, Rabinovich and Schnoebelen), and a state simulates its core. So the claim holds if and only if
 * each core that is reached while the goal is pending can reach the goal; such a core is called resolved.
 *
 * An invariant yields the candidate cores, and bounded searches resolve nearly all of them. For the rest, the
 * portfolio decides whether one is reachable, and then whether it can reach the goal. */
#include "engines/proof.h"
#include "engines/termination/pending_cores.h"
#include "property/subqueries/subquery.h"
#include "runtime/tuning.h"
#include "search/best_first.h"

/* An element of a core's list of predecessors: `source` reaches that core. */
typedef struct {
    HgIndex source, next;
} Predecessor;

typedef struct {
    HgIndex rank;         /* its index in `resolved`, or HG_NONE */
    HgIndex predecessors; /* the head of its list */
    HgIndex segment;      /* that resolved it, or HG_NONE */
    bool is_exhausted;
} CoreInfo;

/* The part of a run to the goal that lies between `core` and the next core on it. */
typedef struct {
    HgIndex core;
    const HgMove *at;
    size_t count;
} RunSegment;

typedef struct {
    HgJob *job;
    HgStateSpace *space;
    HgPendingCores *candidates;
    HgBestFirst *queue;
    CoreInfo *cores; /* by state, for the candidates */
    HgIndices resolved, unresolved;
    HG_VECTOR(Predecessor) predecessors;
    HG_VECTOR(RunSegment) segments;
    HgIndex source; /* of the current search */
} AlmostSure;

static const char METHOD[] = "reachability between configurations with empty lossy channels";

/* Resolves `core`, and transitively its predecessors. */
static void resolve_core(AlmostSure *self, HgIndex core)
{
    HgIndices *resolved = &self->resolved;
    size_t next = resolved->count;
    self->cores[core].rank = (HgIndex)resolved->count;
    HG_PUSH(self->job->arena, *resolved, core);
    for (; next < resolved->count; next++)
        for (HgIndex i = self->cores[resolved->at[next]].predecessors; i != HG_NONE;
             i = self->predecessors.at[i].next) {
            const HgIndex source = self->predecessors.at[i].source;
            hg_budget_charge(self->job->budget, 1);
            if (self->cores[source].rank == HG_NONE) {
                self->cores[source].rank = (HgIndex)resolved->count;
                HG_PUSH(self->job->arena, *resolved, source);
            }
        }
}

/* A search ends at the goal, or at a core resolved before its source. Each other core has a search of its
 * own. */
static HgEdgeAction visit_edge(gpointer data, HgSpaceEdge edge)
{
    AlmostSure *self = data;
    if (edge.step == NULL)
        return HG_EDGE_FOLLOW;
    const HgIndex core = hg_space_get_core(self->space, edge.target);
    if (hg_pending_cores_get_status(self->candidates, core) != HG_CORE_PENDING)
        return hg_pending_cores_is_goal(self->candidates, core) ? HG_EDGE_FOUND : HG_EDGE_FOLLOW;
    const HgIndex source_rank = self->cores[self->source].rank;
    if (self->cores[core].rank < source_rank)
        return HG_EDGE_FOUND;
    HgIndex *head = &self->cores[core].predecessors;
    if (source_rank == HG_NONE && core != self->source &&
        (*head == HG_NONE || self->predecessors.at[*head].source != self->source)) {
        HG_PUSH(self->job->arena, self->predecessors, {self->source, *head});
        *head = (HgIndex)self->predecessors.count - 1;
    }
    return edge.target != core ? HG_EDGE_FOLLOW : HG_EDGE_IGNORE;
}

static HgSearchOutcome search_from_core(AlmostSure *self, HgIndex core, uint64_t work_limit)
{
    self->source = core;
    return hg_best_first_run(self->queue, &(HgSpaceEdges){&(HgSpaceEdge){NULL, core}, 1, 1}, work_limit,
                             visit_edge, self);
}

static bool is_blocked(AlmostSure *self, HgIndex core)
{
    return hg_space_get_flags(self->space, core) & HG_STATE_BLOCKED;
}

/* Searches from each unresolved core, in reverse order of discovery: later cores tend to be nearer the goal.
 */
static void run_round(AlmostSure *self, uint64_t work_limit)
{
    HgIndices *unresolved = &self->unresolved;
    for (size_t i = unresolved->count; i-- > 0;) {
        const HgIndex core = unresolved->at[i];
        CoreInfo *info = &self->cores[core];
        if (info->rank != HG_NONE || info->is_exhausted)
            continue;
        const HgSearchOutcome outcome = search_from_core(self, core, work_limit);
        info->is_exhausted = outcome == HG_SEARCH_EXHAUSTED;
        if (outcome == HG_SEARCH_FOUND || (self->job->query->goal == NULL && is_blocked(self, core)))
            resolve_core(self, core);
        hg_job_set_progress(self->job, self->resolved.count, "states served");
    }
    size_t count = 0;
    HG_EACH (core, *unresolved)
        if (self->cores[*core].rank == HG_NONE)
            unresolved->at[count++] = *core;
    unresolved->count = count;
}

/* Multiplies `work_limit` by 4 after each round, while a round resolves more than a quarter as many cores as
 * remain, or is cheap. Returns twice the last `work_limit`, at most UINT32_MAX. */
static uint64_t run_rounds(AlmostSure *self, uint64_t work_limit)
{
    for (;; work_limit *= 4) {
        const size_t before = self->unresolved.count;
        run_round(self, work_limit);
        const size_t after = self->unresolved.count;
        if (after == 0 || work_limit > UINT32_MAX ||
            (before - after <= after / 4 &&
             after * work_limit > HG_TUNED(self->job->budget, random_cheap_round_work)))
            return MIN(2 * work_limit, UINT32_MAX);
    }
}

static HgAnswer check_unresolved_unreachable(AlmostSure *self)
{
    HgArena *arena = self->job->arena;
    const HgModel *model = self->job->model;
    HgCoreRow *rows = HG_NEW(arena, HgCoreRow, self->unresolved.count);
    for (size_t i = 0; i < self->unresolved.count; i++) {
        const HgCodec *core = hg_space_decode(self->space, self->unresolved.at[i]);
        HG_VECTOR(HgWord) words = {0};
        for (HgIndex channel = 0; channel < model->channels.count; channel++) {
            const HgWord word = core->contents[channel];
            if (model->channels.at[channel].kind == HG_RELIABLE)
                HG_PUSH(arena, words,
                        {word.at != NULL ? HG_COPY(arena, HgLetter, word.at, word.count)
                                         : HG_NEW(arena, HgLetter, word.count),
                         word.count});
        }
        rows[i] = (HgCoreRow){HG_COPY(arena, HgControl, core->control, model->control_words), words.at};
    }
    const HgSubquery subquery =
        hg_subquery_new_unreached(arena, self->job->query, rows, self->unresolved.count);
    return hg_job_run_subquery(self->job, subquery.model, subquery.property, self->job->proof_requested);
}

/* Resolves the cores on `run`, which leads to the goal, in reverse order. */
static void resolve_along_run(AlmostSure *self, const HgRun *run)
{
    const size_t first = self->segments.count;
    HgWalk *walk = hg_walk_new(self->job->arena, run);
    do {
        const HgIndex state = hg_space_add_config(self->space, walk->config);
        if (hg_pending_cores_get_status(self->candidates, state) == HG_CORE_PENDING)
            HG_PUSH(self->job->arena, self->segments, {state, run->moves.at + walk->taken, 0});
    } while (hg_walk_advance(walk));
    const HgMove *end = run->moves.at + run->moves.count;
    for (size_t i = self->segments.count; i-- > first;) {
        RunSegment *segment = &self->segments.at[i];
        segment->count = (size_t)(end - segment->at);
        end = segment->at;
        if (self->cores[segment->core].rank == HG_NONE) {
            self->cores[segment->core].segment = (HgIndex)i;
            resolve_core(self, segment->core);
        }
    }
}

/* `prefix` leads to an unresolved core. Resolves that core, or ends the job, with a violation if it is one.
 */
static void decide_reached_core(AlmostSure *self, const HgRun *prefix)
{
    HgJob *job = self->job;
    HgRun *run = hg_run_copy(job->arena, prefix);
    run->model = job->model;
    HgConfig *config = hg_run_get_last_config(job->arena, run);
    for (HgIndex channel = 0; channel < job->model->channels.count; channel++)
        if (job->model->channels.at[channel].kind == HG_LOSSY)
            hg_config_put(config, channel, (HgWord){0});
    hg_run_keep_all(run, config->contents);

    HgAnswer unreachable = {.verdict = HG_HOLDS};
    run->ending =
        is_blocked(self, hg_space_add_config(self->space, config)) ? HG_END_BLOCKED : HG_END_BAD_PREFIX;
    if (run->ending == HG_END_BAD_PREFIX) {
        const HgSubquery subquery = hg_subquery_new_goal_unreachable(job->arena, job->query, config);
        unreachable = hg_job_run_subquery(job, subquery.model, subquery.property, job->proof_requested);
    }
    if (unreachable.verdict == HG_VIOLATED) {
        resolve_along_run(self, unreachable.run);
        return;
    }
    if (unreachable.verdict == HG_HOLDS)
        hg_job_report_witness(job, METHOD, run);
    if (unreachable.proof != NULL)
        hg_job_attach_proof(job, json_incref(unreachable.proof));
    hg_job_abort(job);
}

/* The moves by which the resolved `core` reaches the goal or an earlier core. The search that resolved it, or
 * recorded it as a predecessor, finds such a path again. */
static RunSegment find_moves(AlmostSure *self, HgIndex core, HgRun *scratch)
{
    if (self->cores[core].segment != HG_NONE)
        return self->segments.at[self->cores[core].segment];
    scratch->moves.count = 0;
    const bool is_found = search_from_core(self, core, UINT64_MAX) == HG_SEARCH_FOUND;
    const HgSpaceEdges *path = hg_best_first_get_path(self->queue);
    for (size_t i = 1; is_found && i < path->count; i++) {
        const HgWord *contents = hg_space_decode(self->space, path->at[i].target)->contents;
        hg_run_add(scratch, path->at[i].step->rule, path->at[i].step->partner);
        HG_EACH (transfer, path->at[i].step->transfers) {
            const HgChannel *channel = &scratch->model->channels.at[transfer->channel];
            if (channel->kind == HG_LOSSY && contents[transfer->channel].count == channel->capacity)
                hg_run_keep(scratch, transfer->channel, contents[transfer->channel]);
        }
    }
    return (RunSegment){core, scratch->moves.at, scratch->moves.count};
}

static void write_moves(HgViewTable *views, HgVarintWriter *table, RunSegment moves)
{
    hg_varint_put(views->arena, table, moves.count);
    HG_EACH (move, moves) {
        hg_varint_put(views->arena, table, move->rule);
        hg_varint_put(views->arena, table, move->partner == HG_NONE ? 0 : (uint64_t)move->partner + 1);
        hg_varint_put(views->arena, table, move->kept.count);
        HG_EACH (kept, move->kept) {
            hg_varint_put(views->arena, table, kept->channel);
            hg_varint_put(views->arena, table, hg_view_table_add(views, kept->contents, false));
        }
    }
}

static json_t *write_proof(AlmostSure *self, json_t *unreachability_proof)
{
    HgArena *arena = self->job->arena;
    const HgModel *model = self->job->model;
    HgViewTable views = hg_view_table_new(arena);
    HgVarintWriter cores = {0}, paths = {0};
    HgRun *scratch = hg_run_new(arena, model, HG_NEW(arena, HgValue, model->slots.count));
    /* The checker needs a view for each initial marking, even for one that satisfies the goal. */
    HgVarintWriter unused = {0};
    HG_EACH (start, self->space->initial)
        hg_put_configuration(&views, &unused, hg_space_decode(self->space, start->target), false);
    HG_EACH (core, self->resolved) {
        hg_put_configuration(&views, &cores, hg_space_decode(self->space, *core), false);
        write_moves(&views, &paths, find_moves(self, *core, scratch));
    }
    HG_EACH (core, self->unresolved)
        hg_put_configuration(&views, &cores, hg_space_decode(self->space, *core), false);
    for (HgIndex core = 0; core < self->candidates->statuses.count; core++)
        if (hg_pending_cores_get_status(self->candidates, core) == HG_CORE_IDLE)
            hg_put_configuration(&views, &cores, hg_space_decode(self->space, core), false);

    json_t *proof = hg_proof_new(arena, "random");
    if (self->candidates->invariant != NULL)
        json_object_set_new(proof, "invariant", hg_invariant_to_json(arena, self->candidates->invariant));
    hg_proof_set_table(arena, proof, "views", &views.table);
    hg_proof_set_table(arena, proof, "cores", &cores);
    json_object_set_new(proof, "served", json_integer((json_int_t)self->resolved.count));
    json_object_set_new(proof, "unreached", json_integer((json_int_t)self->unresolved.count));
    hg_proof_set_table(arena, proof, "ways", &paths);
    if (unreachability_proof != NULL)
        json_object_set(proof, "proof", unreachability_proof);
    return json_incref(proof);
}

static void decide_query(HgJob *job)
{
    const HgInvariant *invariant = NULL;
    HG_EACH (channel, job->model->channels)
        if (channel->kind == HG_LOSSY && invariant == NULL)
            invariant = hg_job_get_analysis(job, &hg_pair_invariant);
    AlmostSure self = {.job = job, .space = hg_space_new(job->arena, job->model)};
    self.candidates = hg_pending_cores_new(self.space, job->query, invariant);
    self.queue = hg_best_first_new(self.space, HG_ORDER_MESSAGE_COUNT);
    self.cores = HG_NEW(job->arena, CoreInfo, self.candidates->statuses.count);
    for (HgIndex core = 0; core < self.candidates->statuses.count; core++) {
        self.cores[core] = (CoreInfo){HG_NONE, HG_NONE, HG_NONE, false};
        if (hg_pending_cores_get_status(self.candidates, core) == HG_CORE_PENDING)
            HG_PUSH(job->arena, self.unresolved, core);
    }
    HgAnswer unreachable = {0};
    for (uint64_t work_limit = 2; unreachable.verdict != HG_HOLDS;) {
        work_limit = run_rounds(&self, work_limit);
        unreachable =
            self.unresolved.count > 0 ? check_unresolved_unreachable(&self) : (HgAnswer){.verdict = HG_HOLDS};
        if (unreachable.verdict == HG_UNKNOWN)
            return;
        if (unreachable.verdict == HG_VIOLATED)
            decide_reached_core(&self, unreachable.run);
    }
    hg_job_report_proof(job, METHOD);
    if (job->proof_requested)
        hg_job_attach_proof(job, write_proof(&self, unreachable.proof));
}

static uint32_t get_weight(const HgQuery *query)
{
    return query->kind == HG_QUERY_RANDOM ? HG_WEIGHT_HIGH : HG_WEIGHT_NONE;
}

const HgEngine hg_random_engine = {"random", HG_START_CHEAP, get_weight, decide_query};
