/* Termination and inevitability by depth-first search of the finite reachability tree (Finkel; Abdulla and
 * Jonsson). A state that covers an ancestor closes a loop, so by Higman's lemma every branch is finite. A
 * state is pruned only if a finished state covers it: one on the stack may still turn out to loop. */
#include "engines/liveness/sweep.h"
#include "engines/termination/maximal_states.h"
#include "model/move_eval.h"
#include "property/subqueries/subquery.h"
#include "runtime/tuning.h"
#include "trace/replay.h"

typedef struct {
    HgIndex previous; /* the nearest lower frame with the same core */
    size_t first_edge, next_edge;
} Frame;

typedef struct {
    HgJob *job;
    HgStateSpace *space;
    HgValue *values;
    HG_VECTOR(Frame) frames;
    HgSpaceEdges path;    /* the edge that enters each frame */
    HgSpaceEdges edges;   /* that leave the frames */
    HgIndices top_frames; /* for each core */
    HgAntichains finished;
} DepthFirstSearch;

static const char METHOD[] = "well-quasi-order forward search";

/* Reports the run along the path. Under an assumption, a loop counts only if it happens to be fair. */
static _Noreturn void report_violation(DepthFirstSearch *search, HgIndex loop)
{
    HgJob *job = search->job;
    HgRun *run =
        hg_space_build_run(search->space, &search->path, loop != HG_NONE ? HG_END_LOOP : HG_END_BLOCKED);
    run->loop = loop;
    if (loop == HG_NONE ||
        (job->query->kind != HG_QUERY_RANDOM &&
         (job->query->hypotheses.count == 0 || hg_replay(job->arena, job->query, run).error == NULL))) {
        const size_t max_node_count =
            HG_TUNED(job->budget, descent_shorten_min_nodes) + 4 * search->space->states.count;
        hg_job_report_witness(job, METHOD, hg_shorten_violation(job, run, max_node_count));
    }
    hg_job_abort(job);
}

/* Appends the edges of `state` that do not satisfy the goal. */
static void push_edges(DepthFirstSearch *search, HgIndex state)
{
    HgStateSpace *space = search->space;
    const HgExpr *goal = search->job->query->goal;
    size_t end = search->edges.count;
    if (goal != NULL)
        hg_control_unpack(space->model, hg_space_decode(space, state)->control, search->values);
    const bool holds_without_step = goal != NULL && hg_eval_step_formula(goal, search->values, NULL);
    if (holds_without_step && !(goal->uses & HG_USES_EVENTS))
        return;
    hg_space_expand(space, state, HG_STEPS_ALL, &search->edges);
    if (goal != NULL && !holds_without_step && (hg_space_get_flags(space, state) & HG_STATE_BLOCKED))
        report_violation(search, HG_NONE);
    if (goal == NULL || !(goal->uses & HG_USES_EVENTS))
        return;
    for (size_t i = end; i < search->edges.count; i++)
        if (!hg_eval_step_formula(goal, search->values, search->edges.at[i].step))
            search->edges.at[end++] = search->edges.at[i];
    search->edges.count = end;
}

static HgIndex *get_top_frame(DepthFirstSearch *search, HgIndex state)
{
    return hg_indices_get_entry(search->job->arena, &search->top_frames,
                                hg_space_get_core_number(search->space, state));
}

static void push_frame(DepthFirstSearch *search, HgSpaceEdge edge)
{
    if (hg_antichains_cover(&search->finished, edge.target))
        return;
    HgIndex *top = get_top_frame(search, edge.target);
    HG_PUSH(search->job->arena, search->path, edge);
    for (HgIndex i = *top; i != HG_NONE; i = search->frames.at[i].previous)
        if (hg_space_covers(search->space, edge.target, search->path.at[i].target)) {
            search->path.at[search->path.count - 1].target = search->path.at[i].target;
            report_violation(search, i);
        }
    HG_PUSH(search->job->arena, search->frames, {*top, search->edges.count, search->edges.count});
    *top = (HgIndex)search->frames.count - 1;
    push_edges(search, edge.target);
}

static void pop_frame(DepthFirstSearch *search)
{
    const Frame frame = search->frames.at[--search->frames.count];
    const HgIndex state = search->path.at[--search->path.count].target;
    search->edges.count = frame.first_edge;
    *get_top_frame(search, state) = frame.previous;
    hg_antichains_add(&search->finished, state);
    hg_job_set_progress(search->job, search->finished.members.count, "configurations");
}

static void run_descent(HgJob *job)
{
    DepthFirstSearch search = {.job = job,
                               .space = hg_space_new(job->arena, job->model),
                               .values = HG_NEW(job->arena, HgValue, job->model->slots.count)};
    search.finished.space = search.space;
    HG_EACH (start, search.space->initial) {
        push_frame(&search, *start);
        while (search.frames.count > 0) {
            Frame *top = &search.frames.at[search.frames.count - 1];
            if (top->next_edge == search.edges.count)
                pop_frame(&search);
            else
                push_frame(&search, search.edges.at[top->next_edge++]);
        }
    }
    hg_job_report_proof(job, METHOD);
    if (job->proof_requested)
        hg_job_attach_proof(job, hg_antichains_write_proof(&search.finished, true));
}

/* Unbounded reliable channels are represented exactly. The search then still terminates if every run does. */
static uint32_t get_weight(const HgQuery *query)
{
    const HgModel *model = query->model;
    if (!hg_query_is_inevitability(query) || model->has_open_initial ||
        (model->counter_count > 0 && model->has_unbounded_reliable))
        return HG_WEIGHT_NONE;
    if (model->has_unbounded_reliable)
        return HG_WEIGHT_MINIMAL;
    return query->property->assumptions.count == 0 && model->has_unbounded_lossy ? HG_WEIGHT_NORMAL
                                                                                 : HG_WEIGHT_LOW;
}

const HgEngine hg_descent_engine = {"descent", HG_START_MAIN, get_weight, run_descent};
