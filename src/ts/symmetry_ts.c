#include "ts/symmetry_ts.h"

#include "transform/symmetry/canonicalizer.h"

#include <stdatomic.h>

/* Each worker numbers its own permutations, so none needs a lock. Its permutation k is
 * 1 + k * max_worker_count + its index. */
typedef struct {
    _Atomic uint32_t count;
    HgIntern **permutations;
} WorkerRegistry;

typedef struct {
    HgTs ts;
    HgSymmetryTsOptions options;
    WorkerRegistry *workers;
} SymmetryTs;

typedef struct {
    HgTsWorker base;
    HgSymmetryTsOptions options;
    uint32_t index;
    HgCanonicalizer *canonicalizer;
    HgIntern *permutations;
    HgIntern *label_keys; /* an inner label and a permutation */
    HgIndices labels;
    HgControl *control;
    HgPermutedContents contents;
    HgRecords image; /* of one record */
} Worker;

static void initialize_worker(HgTsWorker *worker)
{
    Worker *self = (Worker *)worker;
    const SymmetryTs *system = (const SymmetryTs *)worker->ts;
    HgArena *arena = worker->context->arena;
    const HgPermutationGroup *group = system->options.symmetry->group;
    self->options = system->options;
    self->index = atomic_fetch_add(&system->workers->count, 1);
    g_assert(self->index < system->options.max_worker_count);
    self->canonicalizer = hg_canonicalizer_new(arena, group);
    self->permutations = system->workers->permutations[self->index] =
        hg_intern_new(arena, group->point_count);
    self->label_keys = hg_intern_new(arena, sizeof(HgIndex) + group->point_count);
    self->control = HG_NEW(arena, HgControl, worker->ts->model->control_words);
}

const HgPoint *hg_symmetry_ts_get_permutation(const HgTs *ts, HgIndex permutation)
{
    while (ts->initialize_worker != initialize_worker)
        ts = ts->inner;
    const SymmetryTs *system = (const SymmetryTs *)ts;
    const uint32_t stride = system->options.max_worker_count;
    return permutation == 0 ? NULL
                            : hg_intern_get_key(system->workers->permutations[(permutation - 1) % stride],
                                                (permutation - 1) / stride);
}

static HgIndex get_label(Worker *self, HgIndex inner_label, const HgPoint *permutation)
{
    HgTsContext *context = self->base.context;
    const uint32_t point_count = self->options.symmetry->group->point_count;
    uint8_t key[sizeof inner_label + HG_MAX_POINTS];
    memcpy(key, &inner_label, sizeof inner_label);
    memcpy(key + sizeof inner_label, permutation, point_count);
    const HgIndex index = hg_intern(self->label_keys, key, sizeof inner_label + point_count);
    if (index == self->labels.count) {
        const uint64_t number = hg_intern(self->permutations, permutation, point_count);
        if (number >= HG_NONE / self->options.max_worker_count)
            hg_budget_stop(context->budget, HG_STOP_MEMORY);
        HgEdgeLabel label = *hg_ts_get_label(context, inner_label);
        label.permutation = (HgIndex)(1 + number * self->options.max_worker_count + self->index);
        HG_PUSH(context->arena, self->labels, hg_ts_intern_label(context, label));
    }
    return self->labels.at[index];
}

/* The image of the decoded record. It is valid until the next call. */
static const HgRecordEntry *encode_image(Worker *self, const HgPoint *permutation)
{
    const HgPermutationGroup *group = self->options.symmetry->group;
    const HgCodec *codec = self->base.context->codec;
    hg_group_permute_control(group, permutation, codec->control, self->control);
    self->image.words.count = self->image.entries.count = 0;
    hg_codec_encode_contents(
        codec, self->control,
        hg_group_permute_contents(group, permutation, codec->contents, codec->arena, &self->contents),
        &self->image);
    return self->image.entries.at;
}

static void canonicalize_entry(Worker *self, HgRecordEntry *entry, bool emits_labels, HgRecords *out)
{
    HgCodec *codec = self->base.context->codec;
    hg_codec_decode(codec, out->words.at + entry->offset);
    const HgPoint *permutation = hg_canonicalizer_find_permutation(
        self->canonicalizer, codec->control, self->options.ignores_contents ? NULL : codec->contents);
    if (permutation == NULL)
        return;
    const uint32_t word_count = encode_image(self, permutation)->word_count;
    if (word_count > entry->word_count) {
        HG_RESERVE(codec->arena, out->words, out->words.count + word_count);
        entry->offset = (uint32_t)out->words.count;
        out->words.count += word_count;
    }
    entry->word_count = word_count;
    memcpy(out->words.at + entry->offset, self->image.words.at, word_count * sizeof(uint32_t));
    if (emits_labels)
        entry->label = get_label(self, entry->label, permutation);
}

static void list_initial_states(HgTsWorker *worker, const HgExpandRequest *request, HgBatch *out)
{
    hg_ts_list_inner_initial_states(worker, request, out);
    HG_EACH (entry, out->successors.entries)
        canonicalize_entry((Worker *)worker, entry, request->emit_labels, &out->successors);
}

static void expand_states(HgTsWorker *worker, const HgExpandRequest *request, HgBatch *out)
{
    worker->ts->inner->expand_states(worker->inner, request, out);
    HgRecords *successors = &out->successors;
    for (uint32_t source = 0, next = 0; source < request->source_count; source++) {
        for (; next < out->sources.at[source].successors_end; next++) {
            HgRecordEntry *entry = &successors->entries.at[next];
            if (!hg_record_equals(successors->words.at + entry->offset, entry->word_count,
                                  request->heap + request->sources[source]))
                canonicalize_entry((Worker *)worker, entry, request->emit_labels, successors);
        }
    }
}

/* The concrete path so far, and the frame that maps the latest representative to its last state. */
typedef struct {
    HgTsPath path;
    HgPoint frame[HG_MAX_POINTS];
    HgIndex *rule_images;
} PathLifter;

static const HgStep *permute_step(Worker *self, PathLifter *lifter, const HgStep *step)
{
    HgTsContext *context = self->base.context;
    hg_budget_charge(context->budget, 1 + (int64_t)context->model->rules.count / 16);
    hg_induced_action_apply(&self->options.symmetry->rules, lifter->frame, lifter->rule_images);
    const HgIndex rule = lifter->rule_images[step->rule];
    const HgIndex partner = step->partner != HG_NONE ? lifter->rule_images[step->partner] : HG_NONE;
    hg_codec_read_control(context->codec, lifter->path.states.at[lifter->path.states.count - 1].record,
                          self->control);
    const HgSteps steps = hg_stepper_list_steps(context->stepper, self->control);
    HG_EACH (image, steps)
        if ((*image)->rule == rule && (*image)->partner == partner)
            return *image;
    g_assert_not_reached();
}

static void lift_state(Worker *self, PathLifter *lifter, const HgPathState *state)
{
    const HgPermutationGroup *group = self->options.symmetry->group;
    HgTsContext *context = self->base.context;
    const HgStep *step = state->label.step != NULL && lifter->path.states.count > 0
                             ? permute_step(self, lifter, state->label.step)
                             : NULL;
    const HgPoint *permutation = hg_symmetry_ts_get_permutation(self->base.ts, state->label.permutation);
    if (permutation != NULL) {
        HgPoint frame[HG_MAX_POINTS];
        hg_group_advance_frame(group, lifter->frame, permutation, frame);
        memcpy(lifter->frame, frame, group->point_count);
    }
    hg_codec_decode(context->codec, state->record);
    const uint32_t word_count = encode_image(self, lifter->frame)->word_count;
    HG_PUSH(context->arena, lifter->path.states,
            {HG_COPY(context->arena, uint32_t, self->image.words.at, word_count), {.step = step}});
}

static void concretize_path(HgTsWorker *worker, HgTsPath *path)
{
    Worker *self = (Worker *)worker;
    const HgPermutationGroup *group = self->options.symmetry->group;
    PathLifter lifter = {.path.loop = path->loop,
                         .rule_images = HG_NEW(worker->context->arena, HgIndex, group->model->rules.count)};
    memcpy(lifter.frame, group->identity, group->point_count);
    HgPoint loop_frame[HG_MAX_POINTS] = {0};
    for (size_t i = 0; i < path->states.count; i++) {
        lift_state(self, &lifter, &path->states.at[i]);
        if (i == path->loop)
            memcpy(loop_frame, lifter.frame, group->point_count);
    }
    /* The configuration may recur sooner than the frame, but only then has each member had every role that
     * fairness was judged by. */
    while (path->loop != HG_NONE && memcmp(loop_frame, lifter.frame, group->point_count) != 0)
        for (size_t i = path->loop + 1; i < path->states.count; i++)
            lift_state(self, &lifter, &path->states.at[i]);
    *path = lifter.path;
}

const HgTs *hg_symmetry_ts_new(HgArena *arena, const HgTs *inner, HgSymmetryTsOptions options)
{
    HG_ASSERT(inner->header_words == 0 &&
              !(options.ignores_contents && options.symmetry->group->moves_letters));
    WorkerRegistry *workers = HG_NEW(arena, WorkerRegistry, 1);
    workers->permutations = HG_NEW(arena, HgIntern *, options.max_worker_count);
    const SymmetryTs system = {{.model = inner->model,
                                .inner = inner,
                                .worker_size = sizeof(Worker),
                                .initialize_worker = initialize_worker,
                                .list_initial_states = list_initial_states,
                                .expand_states = expand_states,
                                .concretize_path = concretize_path},
                               options,
                               workers};
    return &HG_COPY(arena, SymmetryTs, &system, 1)->ts;
}
