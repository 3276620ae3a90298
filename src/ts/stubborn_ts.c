#include "ts/stubborn_ts.h"

typedef struct {
    HgTs ts;
    HgStubbornOptions options;
} StubbornTs;

typedef struct {
    HgTsWorker base;
    HgStubbornSets *sets;
    HgIndices choices;
} StubbornWorker;

static void initialize_worker(HgTsWorker *worker)
{
    ((StubbornWorker *)worker)->sets =
        hg_stubborn_sets_new(worker->context->arena, ((const StubbornTs *)worker->ts)->options);
}

static const bool *select_steps(gpointer data, const HgCodec *source, HgSteps steps)
{
    StubbornWorker *self = data;
    hg_stubborn_enter(self->sets, source->control, source->contents, steps);
    const HgStubbornChoice choice = hg_stubborn_choose(self->sets);
    HG_PUSH(self->base.context->arena, self->choices, choice);
    return hg_stubborn_select(self->sets, choice);
}

static void expand_states(HgTsWorker *worker, const HgExpandRequest *request, HgBatch *out)
{
    StubbornWorker *self = (StubbornWorker *)worker;
    HG_ASSERT(request->channel_bound == HG_NO_CHANNEL_BOUND);
    HgExpandRequest inner_request = *request;
    inner_request.select_steps = request->disable_reduction ? NULL : select_steps;
    inner_request.selector = worker;
    self->choices.count = 0;
    worker->ts->inner->expand_states(worker->inner, &inner_request, out);
    /* No set is chosen in a target state. */
    size_t next = 0, count = 0;
    HG_EACH (source, out->sources) {
        if (source->flags & HG_STATE_REDUCED)
            self->choices.at[count++] = self->choices.at[next];
        next += !(source->flags & HG_STATE_TARGET);
    }
    self->choices.count = count;
}

const HgTs *hg_stubborn_ts_new(HgArena *arena, const HgTs *inner, HgStubbornOptions options)
{
    const StubbornTs system = {{.model = inner->model,
                                .inner = inner,
                                .worker_size = sizeof(StubbornWorker),
                                .initialize_worker = initialize_worker,
                                .list_initial_states = hg_ts_list_inner_initial_states,
                                .expand_states = expand_states},
                               options};
    return &HG_COPY(arena, StubbornTs, &system, 1)->ts;
}

const HgIndices *hg_stubborn_ts_get_choices(const HgTsWorker *worker)
{
    while (worker->ts->expand_states != expand_states)
        worker = worker->inner;
    return &((const StubbornWorker *)worker)->choices;
}
