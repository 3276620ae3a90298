/* An explicit inductive invariant: a list of configurations that contains the initial ones, is closed under
 * moves up to losses, and contains no witness. docs/proofs/configurations.md has the format. */
#include "checker/checker.h"
#include "checker/explicit/configuration_cursor.h"
#include "checker/explicit/configuration_set.h"
#include "checker/parallel_check.h"
#include "checker/symmetry_checker.h"
#include "model/contents.h"
#include "model/stepper.h"
#include "property/factoring.h"
#include "property/goals.h"
#include "property/loss_evaluator.h"
#include "util/intern.h"

/* Lookups are batched so that their cache misses overlap. */
enum { BATCH_SIZE = 32 };

typedef struct {
    size_t bucket;
    size_t source; /* the configuration that leads to it, from 1; 0 for an initial one */
} PendingLookup;

/* Channel contents are interned by their encoding in the table, so a successor is found by encoding it again.
 */
typedef struct {
    HgConfigurationCursor cursor;
    HgCheckContext *context;
    const HgModel *model;
    HgArena *arena;
    HgConfigurationSet listed;
    HgIntern *listed_contents;
    HgIndex contents_number; /* of the current configuration */

    PendingLookup pending[BATCH_SIZE];
    uint64_t *pending_keys;
    size_t pending_count;
    size_t source;
    HG_VECTOR(HgVarintReader) batches; /* the table from the start of each batch of configurations */
} Checker;

/* Without `adds_contents`, it changes nothing that shards share. */
static void read_configuration(Checker *self, HgVarintReader *table, bool adds_contents)
{
    hg_proof_read_control(self->context, table, self->cursor.control);
    const uint8_t *start = table->next;
    hg_cursor_read_contents(&self->cursor, table);
    const size_t size = (size_t)(table->next - start);
    self->contents_number = adds_contents ? hg_intern(self->listed_contents, start, size)
                                          : hg_intern_find(self->listed_contents, start, size);
}

/* Skips the control states, as it only counts. */
static size_t count_configurations(Checker *self, HgVarintReader table)
{
    size_t count = 0;
    for (uint64_t word; hg_proof_has_next(&table); count++) {
        for (uint32_t w = 0; w < self->model->control_words; w++)
            hg_varint_get(&table, &word);
        hg_cursor_read_contents(&self->cursor, &table);
    }
    return count;
}

static uint64_t *get_pending_key(const Checker *self, size_t position)
{
    return self->pending_keys + position * self->listed.width;
}

static void add_pending(Checker *self, const HgControl *control, HgIndex contents_number)
{
    g_assert(self->pending_count < BATCH_SIZE && contents_number != HG_NONE);
    uint64_t *key = get_pending_key(self, self->pending_count);
    for (uint32_t w = 0; w < self->model->control_words; w++)
        key[w] = control[w];
    key[self->model->control_words] = (uint64_t)contents_number + 1;
    self->pending[self->pending_count++] =
        (PendingLookup){hg_configuration_set_prefetch(&self->listed, key), self->source};
}

static _Noreturn void reject_unlisted(const Checker *self, size_t source)
{
    if (source == 0)
        hg_reject(self->context, "an initial configuration is not listed");
    hg_reject(self->context, "a move from configuration %zu leads to a configuration that is not listed",
              source);
}

static void look_up_pending(Checker *self)
{
    hg_budget_charge(self->context->budget, (int64_t)(self->pending_count * (1 + self->listed.width / 8)));
    for (size_t i = 0; i < self->pending_count; i++)
        if (!hg_configuration_set_contains(&self->listed, get_pending_key(self, i), self->pending[i].bucket))
            reject_unlisted(self, self->pending[i].source);
    self->pending_count = 0;
}

/* Queues a lookup of `control` with `contents_number`. */
static void require_listed_with(Checker *self, const HgControl *control, HgIndex contents_number)
{
    if (contents_number == HG_NONE)
        reject_unlisted(self, self->source);
    add_pending(self, control, contents_number);
    if (self->pending_count == BATCH_SIZE)
        look_up_pending(self);
}

static void require_listed(HgConfigurationCursor *cursor)
{
    Checker *self = (Checker *)cursor;
    const HgControl *control = hg_cursor_encode_successor(cursor, false);
    require_listed_with(self, control,
                        hg_intern_find(self->listed_contents, cursor->key.at, cursor->key.count));
}

static void require_successors(Checker *self, const HgStep *step)
{
    if (step->transfers.count > 0 || self->cursor.group != NULL) {
        hg_cursor_visit_outcomes(&self->cursor, step);
        return;
    }
    for (uint32_t w = 0; w < self->model->control_words; w++)
        self->cursor.next_control[w] = self->cursor.control[w];
    hg_step_patch(step, self->cursor.next_control);
    require_listed_with(self, self->cursor.next_control, self->contents_number);
}

static void check_configuration(Checker *self, HgStepper *stepper, HgLossEvaluator *target)
{
    const HgModel *model = self->model;
    const HgQueryKind kind = self->context->query->kind;
    const HgSteps steps = hg_cursor_list_steps(&self->cursor, stepper);
    bool witness = kind == HG_QUERY_DEADLOCK &&
                   hg_steps_can_block(model, steps.at, steps.count, self->cursor.contents) &&
                   !hg_control_is_final(model, self->cursor.control);
    HG_EACH (step, steps) {
        if ((*step)->transfers.count > 0 && !hg_step_is_possible(model, *step, self->cursor.contents))
            continue;
        witness |= (*step)->fault != NULL && kind == HG_QUERY_FAULT;
        if ((*step)->fault == NULL)
            require_successors(self, *step);
    }
    const bool may_be_target =
        target != NULL && (!hg_query_has_blocked_target(self->context->query) ||
                           hg_steps_can_block(model, steps.at, steps.count, self->cursor.contents));
    if (witness ||
        (may_be_target && hg_loss_evaluator_satisfies(target, self->cursor.control, self->cursor.contents)))
        hg_reject(self->context, "configuration %zu contradicts the verdict", self->source);
}

static void build_set(Checker *self, HgVarintReader table)
{
    self->listed = hg_configuration_set_new(self->arena, self->model, count_configurations(self, table));
    self->pending_keys = HG_NEW(self->arena, uint64_t, BATCH_SIZE * self->listed.width);
    for (; hg_proof_has_next(&table); self->pending_count = 0) {
        HG_PUSH(self->arena, self->batches, table);
        while (self->pending_count < BATCH_SIZE && hg_proof_has_next(&table)) {
            read_configuration(self, &table, true);
            add_pending(self, self->cursor.control, self->contents_number);
        }
        for (size_t i = 0; i < self->pending_count; i++)
            hg_configuration_set_add(&self->listed, get_pending_key(self, i), self->pending[i].bucket);
    }
}

static void check_batches(HgCheckContext *context, gpointer data, uint32_t shard, HgSpan batches)
{
    const Checker *original = data;
    const HgModel *model = context->model;
    HgArena *arena = context->arena;
    Checker self = {.cursor = hg_cursor_new(context, model, original->cursor.group, require_listed),
                    .context = context,
                    .model = model,
                    .arena = arena,
                    .listed = original->listed,
                    .listed_contents = original->listed_contents,
                    .pending_keys = HG_NEW(arena, uint64_t, BATCH_SIZE * original->listed.width)};
    if (shard == 0)
        hg_cursor_visit_initial(&self.cursor, model);
    HgStepper *stepper = hg_stepper_new(arena, model);
    HgLossEvaluator *target =
        context->query->kind == HG_QUERY_STATE
            ? hg_loss_evaluator_new(arena, model, hg_factor_formula(arena, context->query->target))
            : NULL;
    self.source = (size_t)batches.first * BATCH_SIZE;
    for (HgIndex batch = batches.first; hg_span_has(batches, batch); batch++) {
        HgVarintReader table = original->batches.at[batch];
        for (size_t i = 0; i < BATCH_SIZE && hg_proof_has_next(&table); i++) {
            read_configuration(&self, &table, false);
            self.source++;
            check_configuration(&self, stepper, target);
        }
    }
    look_up_pending(&self);
}

void hg_check_configurations(HgCheckContext *context, const json_t *proof)
{
    const HgModel *model = context->model;
    if (!hg_query_is_safety(context->query))
        hg_reject(context, "a list of configurations proves only safety");
    const HgSymmetry *symmetry = hg_check_symmetry(context, proof, NULL, false);
    Checker self = {
        .cursor = hg_cursor_new(context, model, symmetry != NULL ? symmetry->group : NULL, require_listed),
        .context = context,
        .model = model,
        .arena = context->arena,
        .listed_contents = hg_intern_new(context->arena, 0)};
    build_set(&self, hg_proof_open_table(context, proof, "table"));
    hg_check_in_parallel(context, (HgIndex)self.batches.count, check_batches, &self);
}
