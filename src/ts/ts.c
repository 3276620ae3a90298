#include "ts/ts.h"

static HgTsWorker *create_layer(const HgTs *ts, HgTsContext *context)
{
    HgTsWorker *worker = hg_arena_alloc(context->arena, 1, ts->worker_size);
    *worker = (HgTsWorker){ts, ts->inner != NULL ? create_layer(ts->inner, context) : NULL, context};
    ts->initialize_worker(worker);
    return worker;
}

HgTsWorker *hg_ts_create_worker(const HgTs *ts, HgArena *arena, HgStepper *stepper)
{
    HgTsContext *context = HG_NEW(arena, HgTsContext, 1);
    *context = (HgTsContext){.arena = arena,
                             .budget = hg_arena_get_budget(arena),
                             .model = ts->model,
                             .stepper = stepper != NULL ? stepper : hg_stepper_new(arena, ts->model),
                             .codec = hg_codec_new(arena, ts->model),
                             .labels = hg_intern_new(arena, sizeof(HgEdgeLabel)),
                             .lists = hg_intern_new(arena, 0)};
    hg_intern(context->lists, "", 0);
    hg_ts_intern_label(context, (HgEdgeLabel){0});
    return create_layer(ts, context);
}

void hg_ts_expand_record(HgTsWorker *worker, const uint32_t *record, uint32_t channel_bound, HgBatch *out)
{
    const HgExpandRequest request = {.heap = record,
                                     .sources = &(uint32_t){0},
                                     .source_count = 1,
                                     .channel_bound = channel_bound,
                                     .emit_labels = true,
                                     .disable_reduction = true};
    hg_batch_clear(out);
    (record != NULL ? worker->ts->expand_states : worker->ts->list_initial_states)(worker, &request, out);
}

void hg_ts_list_inner_initial_states(HgTsWorker *worker, const HgExpandRequest *request, HgBatch *out)
{
    worker->inner->ts->list_initial_states(worker->inner, request, out);
}
