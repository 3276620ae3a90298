/* `bounded` by breadth-first search for a loop that leaves more in a channel after each iteration, as in the
 * construction of Karp and Miller. Covering an ancestor only suggests such a loop, since the next iteration
 * may lose the surplus; replay decides. A search that exhausts the maximal states has found the exact bound.
 */
#include "engines/engine.h"
#include "engines/termination/maximal_states.h"
#include "search/best_first.h"
#include "trace/replay.h"

typedef struct {
    HgJob *job;
    HgStateSpace *space;
    HgBestFirst *queue;
    HgAntichains visited;
    HgCodec *last; /* the state that is being visited */
    HgControl *control;
    uint32_t max_length;
    /* Budget for ancestor checks, which cost O(path length). Each new state adds CREDIT_PER_STATE, so their
     * total cost is linear in the state count. */
    int64_t credit;
    HgRun *run;
} PumpSearch;

enum { INITIAL_CREDIT = 1 << 16, CREDIT_PER_STATE = 32, REPLAY_COST = 8 };

static bool may_pump_from(const PumpSearch *search, HgIndex ancestor)
{
    HgStateSpace *space = search->space;
    const HgModel *model = space->model;
    hg_codec_read_control(search->last, hg_state_table_get_record(&space->table, ancestor), search->control);
    if (memcmp(search->control, search->last->control, model->control_words * sizeof(HgControl)) != 0)
        return false;
    const HgWord *before = hg_space_decode(space, ancestor)->contents, *after = search->last->contents;
    bool grows = false;
    for (HgIndex i = 0; i < model->channels.count; i++) {
        hg_budget_charge(search->job->budget, 1);
        if (model->channels.at[i].kind == HG_LOSSY ? !hg_contents_include(after[i], before[i])
                                                   : before[i].count > after[i].count)
            return false;
        grows |= before[i].count < after[i].count && hg_span_has(search->job->query->channels, i);
    }
    return grows;
}

static bool find_pump(PumpSearch *search)
{
    const HgSpaceEdges *path = hg_best_first_get_path(search->queue);
    search->run = NULL;
    search->credit -= (int64_t)path->count;
    for (HgIndex loop = (HgIndex)path->count - 1; loop-- > 0;) {
        if (!may_pump_from(search, path->at[loop].target))
            continue;
        search->credit -= REPLAY_COST * (int64_t)path->count;
        if (search->run == NULL)
            search->run = hg_space_build_run(search->space, path, HG_END_PUMP);
        search->run->loop = loop;
        if (hg_replay(search->job->arena, search->job->query, search->run).error == NULL)
            return true;
    }
    return false;
}

static HgEdgeAction visit_edge(gpointer data, HgSpaceEdge edge)
{
    PumpSearch *search = data;
    const HgStateSpace *space = search->space;
    const HgSpan channels = search->job->query->channels;
    if (hg_antichains_cover(&search->visited, edge.target))
        return HG_EDGE_IGNORE;
    hg_antichains_add(&search->visited, edge.target);
    hg_job_set_progress(search->job, search->visited.members.count, "configurations");
    search->credit += CREDIT_PER_STATE;
    hg_codec_decode(search->last, hg_state_table_get_record(&space->table, edge.target));
    for (const HgRecordSegment *segment = search->last->segments.at; segment->channel != HG_NONE; segment++)
        if (hg_span_has(channels, segment->channel))
            search->max_length = MAX(search->max_length, search->last->contents[segment->channel].count);
    bool sends = false;
    for (uint32_t i = 0; edge.step != NULL && i < edge.step->transfers.count; i++) {
        const HgTransfer *transfer = &edge.step->transfers.at[i];
        sends |= transfer->sends.count > 0 && hg_span_has(channels, transfer->channel) &&
                 hg_channel_is_unbounded(&space->model->channels.at[transfer->channel]);
    }
    return sends && search->credit > 0 && find_pump(search) ? HG_EDGE_FOUND : HG_EDGE_FOLLOW;
}

static void run_search(HgJob *job)
{
    HgStateSpace *space = hg_space_new(job->arena, job->model);
    PumpSearch search = {.job = job,
                         .space = space,
                         .queue = hg_best_first_new(space, HG_ORDER_DEPTH),
                         .visited.space = space,
                         .last = hg_codec_new(job->arena, job->model),
                         .control = HG_NEW(job->arena, HgControl, job->model->control_words),
                         .credit = INITIAL_CREDIT};
    if (hg_best_first_run(search.queue, &space->initial, UINT64_MAX, visit_edge, &search) ==
        HG_SEARCH_FOUND) {
        hg_job_report_witness(job, "search for a loop that pumps", search.run);
        return;
    }
    if (job->model->has_open_initial)
        return;
    hg_job_report_proof(job, "search of all maximal configurations");
    hg_job_set_exact_bound(job, search.max_length);
    if (job->proof_requested)
        hg_job_attach_proof(job, hg_antichains_write_proof(&search.visited, false));
}

static uint32_t get_weight(const HgQuery *query)
{
    return query->kind == HG_QUERY_UNBOUNDED ? HG_WEIGHT_NORMAL : HG_WEIGHT_NONE;
}

const HgEngine hg_pump_engine = {"pump", HG_START_INSTANT, get_weight, run_search};
