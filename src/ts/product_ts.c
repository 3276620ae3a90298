#include "ts/product_ts.h"

#include "ts/labeler.h"

typedef struct {
    HgTs ts;
    HgProductOptions options;
} ProductTs;

typedef struct {
    HgIndex automaton_state, label;
} ProductEdge;

/* The edges of the product for one inner label, in the states that have `valuation`. */
typedef struct {
    HgIndex valuation;
    HgSpan edges;
} Translation;

typedef struct {
    HgTsWorker base;
    HgProductOptions options;
    HgLabeler *labeler;
    HG_VECTOR(ProductEdge) edges;
    HgIntern *translation_keys; /* a valuation and an inner label */
    HG_VECTOR(HgSpan) translations;
    HG_VECTOR(Translation) latest; /* by inner label: consecutive states mostly have one valuation */
    HgRecords inner;               /* only the entries; their words stay in the batch */
    HgControl *control;
    HgIndex automaton_state, valuation; /* of the current source */
} Worker;

static void initialize_worker(HgTsWorker *worker)
{
    Worker *self = (Worker *)worker;
    self->options = ((const ProductTs *)worker->ts)->options;
    self->labeler = hg_labeler_new(worker->context, &self->options);
    self->translation_keys = hg_intern_new(worker->context->arena, 2 * sizeof(HgIndex));
    self->control = HG_NEW(worker->context->arena, HgControl, worker->ts->model->control_words);
}

static HgSpan compute_edges(Worker *self, HgIndex inner_label)
{
    HgTsContext *context = self->base.context;
    const HgAutomaton *automaton = self->options.condition->automaton;
    const HgAutomatonState *state = &automaton->states.at[self->automaton_state];
    const HgIndex first = (HgIndex)self->edges.count;
    HgEdgeLabel label = *hg_ts_get_label(context, inner_label);
    if (label.step == NULL) {
        HG_PUSH(context->arena, self->edges, {self->automaton_state, inner_label});
        return (HgSpan){first, 1};
    }
    hg_budget_charge(context->budget, 4 + (int64_t)(automaton->atoms.count + state->edges.count));
    HgIndices *marks;
    const HgTernary *atoms = hg_labeler_read_step(self->labeler, label.step, &marks);
    const size_t step_mark_count = marks->count;
    HG_EACH (edge, state->edges) {
        if (!hg_automaton_edge_may_read(edge, atoms))
            continue;
        marks->count = step_mark_count;
        HG_EACH (mark, edge->marks)
            HG_PUSH(context->arena, *marks, *mark);
        label.marks = hg_ts_intern_list(context, marks->at, marks->count * sizeof(HgIndex));
        HG_PUSH(context->arena, self->edges, {edge->target, hg_ts_intern_label(context, label)});
    }
    return (HgSpan){first, (HgIndex)self->edges.count - first};
}

static inline HgSpan get_edges(Worker *self, HgIndex inner_label)
{
    HgArena *arena = self->base.context->arena;
    HG_EXTEND(arena, self->latest, inner_label, {.valuation = HG_NONE});
    Translation *latest = &self->latest.at[inner_label];
    if (latest->valuation != self->valuation) {
        const HgIndex key[] = {self->valuation, inner_label};
        const HgIndex index = hg_intern(self->translation_keys, key, sizeof key);
        if (index == self->translations.count)
            HG_PUSH(arena, self->translations, compute_edges(self, inner_label));
        *latest = (Translation){self->valuation, self->translations.at[index]};
    }
    return latest->edges;
}

/* Appends the inner successor `entry` to `out`, paired with the automaton state of `edge`. */
static inline void add_successor(const Worker *self, HgRecordEntry entry, ProductEdge edge, HgRecords *out)
{
    HgArena *arena = self->base.context->arena;
    entry.label = edge.label;
    if (self->base.ts->header_words > 0) {
        HG_RESERVE(arena, out->words, out->words.count + entry.word_count + 1);
        uint32_t *record = out->words.at + out->words.count;
        record[0] = edge.automaton_state;
        memcpy(record + 1, out->words.at + entry.offset, entry.word_count * sizeof *record);
        entry.offset = (uint32_t)out->words.count;
        out->words.count += ++entry.word_count;
    }
    HG_PUSH(arena, out->entries, entry);
}

static inline bool is_last_successor_allowed(const Worker *self, const HgRecords *out)
{
    const HgRecordEntry *entry = &out->entries.at[out->entries.count - 1];
    const uint32_t *record = out->words.at + entry->offset;
    if (self->options.allowed_records != NULL)
        return hg_intern_find(self->options.allowed_records, record, entry->word_count * sizeof *record) !=
               HG_NONE;
    if (self->options.allowed_controls == NULL)
        return true;
    hg_codec_read_control(self->base.context->codec, record + self->base.ts->header_words, self->control);
    return hg_intern_find(self->options.allowed_controls, self->control,
                          self->base.ts->model->control_words * sizeof(HgControl)) != HG_NONE;
}

/* Moves the entries of `out` to self->inner. */
static void take_entries(Worker *self, HgRecords *out)
{
    const HgRecords spare = self->inner;
    self->inner.entries = out->entries;
    out->entries = spare.entries;
    out->entries.count = 0;
}

static void list_initial_states(HgTsWorker *worker, const HgExpandRequest *request, HgBatch *out)
{
    Worker *self = (Worker *)worker;
    hg_ts_list_inner_initial_states(worker, request, out);
    take_entries(self, &out->successors);
    HG_EACH (entry, self->inner.entries)
        add_successor(self, *entry, (ProductEdge){0, entry->label}, &out->successors);
}

/* Sets the flags and marks of `source`, whose steps start at steps[first_step]. */
static void enter_source(Worker *self, const uint32_t *record, const HgStepStatus *steps, uint32_t first_step,
                         HgSourceResult *source)
{
    const HgTs *ts = self->base.ts;
    self->automaton_state = hg_product_get_automaton_state(ts, record);
    const HgAutomatonState *state = &self->options.condition->automaton->states.at[self->automaton_state];
    if (source->flags & HG_STATE_TRANSIENT) {
        /* Silent edges depend only on the automaton state. The labeler counts its valuations up from 0. */
        self->valuation = HG_NONE - 1 - self->automaton_state;
        return;
    }
    source->marks = hg_labeler_enter_state(self->labeler, record + ts->header_words, steps + first_step,
                                           source->steps_end - first_step);
    self->valuation = hg_labeler_get_valuation(self->labeler, self->automaton_state);
    HgStateFlags flags = source->flags & ~(HG_STATE_TRUNCATED | HG_STATE_OVERFLOW | HG_STATE_DEADLOCK);
    for (uint32_t i = first_step; (source->flags & HG_STATE_TRUNCATED) && i < source->steps_end; i++)
        if ((steps[i].flags & ~flags) != 0 &&
            get_edges(self, hg_ts_intern_label(self->base.context, (HgEdgeLabel){.step = steps[i].step}))
                    .count > 0)
            flags |= steps[i].flags;
    if (ts->model->has_optional_rules || self->options.condition->observes_contents)
        flags = hg_labeler_may_end_run(self->labeler, steps + first_step, source->steps_end - first_step)
                    ? flags | HG_STATE_BLOCKED
                    : flags & ~HG_STATE_BLOCKED;
    if ((flags & HG_STATE_BLOCKED) &&
        !hg_labeler_may_hold_without_step(self->labeler, state->stutter_condition))
        flags &= ~HG_STATE_BLOCKED;
    source->flags = flags | (state->universal ? HG_STATE_BAD_PREFIX : 0);
}

static void expand_states(HgTsWorker *worker, const HgExpandRequest *request, HgBatch *out)
{
    Worker *self = (Worker *)worker;
    HgExpandRequest inner_request = *request;
    inner_request.heap += worker->ts->header_words;
    inner_request.emit_labels = inner_request.emit_steps = true;
    HG_RESERVE(worker->context->arena, out->steps, 1);
    worker->ts->inner->expand_states(worker->inner, &inner_request, out);
    HgRecords *successors = &out->successors;
    take_entries(self, successors);
    for (uint32_t i = 0, next = 0; i < request->source_count; i++) {
        HgSourceResult *source = &out->sources.at[i];
        enter_source(self, request->heap + request->sources[i], out->steps.at,
                     i > 0 ? source[-1].steps_end : 0, source);
        for (; next < source->successors_end; next++) {
            const HgSpan edges = get_edges(self, self->inner.entries.at[next].label);
            for (HgIndex edge = edges.first; edge < edges.first + edges.count; edge++) {
                add_successor(self, self->inner.entries.at[next], self->edges.at[edge], successors);
                if (!is_last_successor_allowed(self, successors)) {
                    successors->entries.count--;
                    source->flags |= HG_STATE_TRUNCATED;
                }
            }
        }
        source->successors_end = (uint32_t)successors->entries.count;
    }
    hg_budget_charge(worker->context->budget, (int64_t)(request->source_count + successors->entries.count));
}

static void concretize_path(HgTsWorker *worker, HgTsPath *path)
{
    HG_EACH (state, path->states)
        state->record += worker->ts->header_words;
}

const HgTs *hg_product_ts_new(HgArena *arena, const HgTs *inner, HgProductOptions options)
{
    HG_ASSERT(inner->header_words == 0);
    const ProductTs system = {{.model = inner->model,
                               .inner = inner,
                               .header_words = options.condition->automaton->states.count > 1,
                               .worker_size = sizeof(Worker),
                               .initialize_worker = initialize_worker,
                               .list_initial_states = list_initial_states,
                               .expand_states = expand_states,
                               .concretize_path = concretize_path},
                              options};
    return &HG_COPY(arena, ProductTs, &system, 1)->ts;
}
