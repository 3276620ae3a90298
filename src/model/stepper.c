#include "model/stepper.h"

#include "model/control.h"
#include "model/receive_index.h"
#include "util/intern.h"

/* A wider slot takes several levels of a table. The tables are cleared when they exceed MAX_TABLE_BYTES. */
enum { LEVEL_BITS = 6, MAX_TABLE_BYTES = 128 << 20 };

/* A group caches at most MAX_WIDE_LEAVES outcomes that depend on a slot of more than MAX_TABULATED_BITS bits.
 * Such values seldom recur, so further ones are evaluated each time. */
enum { MAX_TABULATED_BITS = 16, MAX_WIDE_LEAVES = 1 << 12 };

/* More steps than this do not fit in the processor's cache. */
enum { MAX_CACHE_RESIDENT_STEPS = 1 << 12 };

/* A decision tree over bits of the control state. A leaf has a mask of 0, and lists steps. */
typedef struct Node {
    uint32_t word, step_count;
    uint8_t shift, mask;
    union {
        struct Node *child;
        const HgStep *step;
    } at[];
} Node;

/* Rules with one source and related read sets, which share a tree; or one handshake. */
typedef struct {
    Node *root;
    const HgIndex *rules;
    uint32_t rule_count, wide_leaf_count;
    HgIndex partner;
} Group;

typedef struct {
    HG_VECTOR(Group) groups;
    bool grouped, is_index_built;
    HgIndices rules;
    HgReceiveIndex *index; /* of `rules`, or NULL */
    Group *singletons;     /* with `index`: a group for each rule */
} State;

typedef struct {
    uint64_t mask;
    uint32_t word, shift;
    State *states;
} Component;

struct HgStepper {
    HgEval eval; /* over `read_values`, falling back on `control` */
    const HgControl *control;
    HgValue *read_values;
    HgIndices read_slots; /* the slots in `read_values`, in the order of reading */

    HgArena *arena, *tables;
    HgBudget *budget;
    size_t table_bytes;
    const HgModel *model;
    HgInterpreter *interpreter;
    Component *components;
    HgIntern *pair_numbers;
    HG_VECTOR(Group) pairs;

    HgIntern *step_numbers;
    HgIndices key;
    HG_VECTOR(const HgStep *) steps, result, offers;
    bool allows_transient;   /* during hg_stepper_list_transient_steps() */
    HgArena *transient;      /* the uninterned steps of the latest call, or NULL */
    HgIndex *first_receiver; /* for each channel, a list through `next_receiver` of positions in `offers` */
    HgIndices next_receiver;
};

static HgValue record_read(HgEval *eval, HgIndex slot)
{
    HgStepper *stepper = (HgStepper *)eval;
    HG_PUSH(stepper->arena, stepper->read_slots, slot);
    return stepper->read_values[slot] = hg_control_get(&stepper->model->slots.at[slot], stepper->control);
}

HgStepper *hg_stepper_new(HgArena *arena, const HgModel *model)
{
    HgStepper *stepper = HG_NEW(arena, HgStepper, 1);
    stepper->arena = arena;
    stepper->budget = hg_arena_get_budget(arena);
    stepper->tables = hg_arena_new_child(arena);
    stepper->model = model;
    stepper->interpreter = hg_interpreter_new(arena, model);
    stepper->read_values = hg_values_new_unassigned(arena, model);
    stepper->eval = (HgEval){.values = stepper->read_values, .read_slot = record_read};
    stepper->step_numbers = hg_intern_new(arena, 0);
    stepper->components = HG_NEW(arena, Component, model->components.count);
    for (size_t i = 0; i < model->components.count; i++) {
        const HgSlot *slot = &model->slots.at[model->components.at[i].slot];
        stepper->components[i] =
            (Component){slot->mask, slot->word, slot->shift, HG_NEW(arena, State, slot->type.high + 1)};
    }
    for (HgIndex r = 0; r < model->rules.count; r++) {
        const HgRule *rule = &model->rules.at[r];
        if (!hg_expr_is_const(rule->guard, 0))
            HG_PUSH(arena, stepper->components[rule->component].states[rule->source].rules, r);
    }
    if (model->has_sync) {
        stepper->pair_numbers = hg_intern_new(arena, sizeof(HgRulePair));
        stepper->first_receiver = hg_indices_new_unset(arena, model->channels.count);
    }
    return stepper;
}

static bool includes_indices(const HgIndices *large, const HgIndices *small)
{
    return hg_is_subword((HgWord){small->at, (uint32_t)small->count},
                         (HgWord){large->at, (uint32_t)large->count});
}

/* The paths through one atomic sequence share the tests of their guards up to where they fork. */
static bool continues_statement(const HgModel *model, const State *state, const HgIndex *rule)
{
    const HgRule *current = &model->rules.at[*rule];
    return rule > state->rules.at && current->statements.count > 0 &&
           current->number == model->rules.at[rule[-1]].number;
}

/* A tree over unrelated slots would multiply their cases, so a group's read sets otherwise form a chain. */
static void build_groups(HgStepper *stepper, State *state)
{
    HgArena *scratch = hg_arena_new_child(stepper->arena);
    HgIndices group_reads = {0}, rule_reads = {0};
    state->groups.count = 0;
    HG_EACH (rule, state->rules) {
        rule_reads.count = 0;
        hg_rule_list_reads(scratch, &stepper->model->rules.at[*rule], &rule_reads);
        hg_budget_charge(stepper->budget, 1 + (int64_t)rule_reads.count);
        hg_indices_normalize(&rule_reads);
        const bool covered = includes_indices(&group_reads, &rule_reads);
        if (state->groups.count == 0 || !(covered || includes_indices(&rule_reads, &group_reads) ||
                                          continues_statement(stepper->model, state, rule)))
            HG_PUSH(stepper->arena, state->groups, {.rules = rule, .partner = HG_NONE});
        state->groups.at[state->groups.count - 1].rule_count++;
        if (!covered) {
            const HgIndices previous = group_reads;
            group_reads = rule_reads;
            rule_reads = previous;
        }
    }
    state->grouped = true;
    hg_arena_free(scratch);
}

static void build_index(HgStepper *stepper, State *state)
{
    HgReceiveIndex *index = hg_receive_index_new(stepper->arena, stepper->model, state->rules);
    state->singletons = index != NULL ? HG_NEW(stepper->arena, Group, state->rules.count) : NULL;
    for (size_t i = 0; index != NULL && i < state->rules.count; i++)
        state->singletons[i] = (Group){.rules = &state->rules.at[i], .rule_count = 1, .partner = HG_NONE};
    state->index = index;
    state->is_index_built = true;
}

static void add_to_key(HgStepper *stepper, gconstpointer numbers, size_t bytes)
{
    if (bytes == 0)
        return;
    HG_RESERVE(stepper->arena, stepper->key, stepper->key.count + bytes / sizeof(HgIndex));
    memcpy(stepper->key.at + stepper->key.count, numbers, bytes);
    stepper->key.count += bytes / sizeof(HgIndex);
}

static void add_transfer_to_key(HgStepper *stepper, const HgTransfer *transfer)
{
    const HgIndex header[] = {transfer->channel, transfer->tests_empty, transfer->receives.count,
                              transfer->sends.count};
    add_to_key(stepper, header, sizeof header);
    if (hg_model_is_counter(stepper->model, transfer->channel))
        return;
    add_to_key(stepper, transfer->receives.at, transfer->receives.count * sizeof(HgLetter));
    add_to_key(stepper, transfer->sends.at, transfer->sends.count * sizeof(HgLetter));
}

static const HgStep *intern_step(HgStepper *stepper, const HgStep *step)
{
    stepper->key.count = 0;
    const HgIndex header[] = {step->rule, step->partner, step->writes.count, step->transfers.count,
                              step->fault != NULL};
    add_to_key(stepper, header, sizeof header);
    add_to_key(stepper, step->writes.at, step->writes.count * sizeof(HgWrite));
    HG_EACH (transfer, step->transfers)
        add_transfer_to_key(stepper, transfer);
    if (step->handshake != NULL)
        add_transfer_to_key(stepper, step->handshake);
    if (step->fault != NULL) {
        const int64_t fault[] = {step->fault->kind, step->fault->location.offset, step->fault->value,
                                 (int64_t)(intptr_t)step->fault->target};
        add_to_key(stepper, fault, sizeof fault);
    }
    hg_budget_charge(stepper->budget, (int64_t)stepper->key.count / 64);
    const HgIndex id = HG_INTERN_VECTOR(stepper->step_numbers, stepper->key);
    if (id == stepper->steps.count) {
        HgStep *copy = hg_step_copy(stepper->arena, step);
        copy->id = id;
        HG_PUSH(stepper->arena, stepper->steps, copy);
    }
    return stepper->steps.at[id];
}

static Node *new_node(HgStepper *stepper, size_t entries)
{
    const size_t bytes = sizeof(Node) + entries * sizeof(gpointer);
    stepper->table_bytes += bytes;
    return hg_arena_alloc(stepper->tables, bytes, 1);
}

static inline size_t get_child_index(const Node *node, const HgControl *control)
{
    return (control[node->word] >> node->shift) & node->mask;
}

/* A group is evaluated only in its rules' source states, so its tree need not test them. */
static bool is_own_state(const HgModel *model, const Group *group, HgIndex slot)
{
    const HgIndex owner = model->slots.at[slot].owner;
    return hg_slot_is_state(model, slot) &&
           (owner == model->rules.at[group->rules[0]].component ||
            (group->partner != HG_NONE && owner == model->rules.at[group->partner].component));
}

/* Equal values so far imply the same next read, so the existing path is a prefix of `read_slots`. */
static Node **extend_path(HgStepper *stepper, Group *group)
{
    Node **link = &group->root;
    HG_EACH (index, stepper->read_slots) {
        const HgSlot *slot = &stepper->model->slots.at[*index];
        if (is_own_state(stepper->model, group, *index))
            continue;
        for (int bits = __builtin_popcountll(slot->mask); bits > 0; bits -= LEVEL_BITS) {
            if (*link == NULL) {
                const int width = MIN(bits, LEVEL_BITS);
                *link = new_node(stepper, (size_t)1 << width);
                **link =
                    (Node){.word = slot->word, .shift = slot->shift + bits - width, .mask = (1 << width) - 1};
            }
            link = &(*link)->at[get_child_index(*link, stepper->control)].child;
        }
    }
    return link;
}

static bool has_wide_read(const HgStepper *stepper)
{
    HG_EACH (slot, stepper->read_slots)
        if (stepper->model->slots.at[*slot].mask >> MAX_TABULATED_BITS != 0)
            return true;
    return false;
}

/* Appends the steps of `group` to `result`, and caches them in a new leaf if the limit allows. */
static G_GNUC_NO_INLINE void evaluate_group(HgStepper *stepper, Group *group, const HgControl *control)
{
    HG_EACH (slot, stepper->read_slots)
        stepper->read_values[*slot] = HG_ANY;
    stepper->read_slots.count = 0;
    stepper->control = control;
    const size_t first = stepper->result.count;
    const bool is_full = group->wide_leaf_count == MAX_WIDE_LEAVES;
    for (uint32_t i = 0; i < group->rule_count; i++) {
        hg_budget_charge(stepper->budget, 2);
        const HgStep *step =
            hg_interpret(stepper->interpreter, &stepper->eval, group->rules[i], group->partner);
        if (step == NULL)
            continue;
        const bool is_transient =
            is_full && stepper->allows_transient && !hg_step_is_offer(step) && has_wide_read(stepper);
        if (is_transient && stepper->transient == NULL)
            stepper->transient = hg_arena_new_child(stepper->arena);
        HG_PUSH(stepper->arena, stepper->result,
                is_transient ? hg_step_copy(stepper->transient, step) : intern_step(stepper, step));
    }
    const bool is_wide = has_wide_read(stepper);
    if (is_wide && is_full)
        return;
    group->wide_leaf_count += is_wide;
    Node *leaf = new_node(stepper, stepper->result.count - first);
    for (size_t i = first; i < stepper->result.count; i++)
        leaf->at[leaf->step_count++].step = stepper->result.at[i];
    *extend_path(stepper, group) = leaf;
}

static inline void collect_steps(HgStepper *stepper, Group *group, const HgControl *control)
{
    const Node *node = group->root;
    while (node != NULL && node->mask != 0)
        node = node->at[get_child_index(node, control)].child;
    if (G_UNLIKELY(node == NULL)) {
        evaluate_group(stepper, group, control);
        return;
    }
    HG_RESERVE(stepper->arena, stepper->result, stepper->result.count + node->step_count);
    const HgStep **result = stepper->result.at + stepper->result.count;
    for (uint32_t i = 0; i < node->step_count; i++)
        result[i] = node->at[i].step;
    stepper->result.count += node->step_count;
}

static void collect_handshake(HgStepper *stepper, HgRulePair pair, const HgControl *control)
{
    const HgIndex number = hg_intern(stepper->pair_numbers, &pair, sizeof pair);
    if (number == stepper->pairs.count) {
        const HgRulePair *kept = hg_intern_get_key(stepper->pair_numbers, number);
        HG_PUSH(stepper->arena, stepper->pairs,
                {.rules = &kept->rule, .rule_count = 1, .partner = pair.partner});
    }
    collect_steps(stepper, &stepper->pairs.at[number], control);
}

/* Replaces the offers in `result` by the handshakes between them. */
static void match_offers(HgStepper *stepper, const HgControl *control)
{
    HG_EACH (offer, stepper->offers)
        stepper->first_receiver[(*offer)->handshake->channel] = HG_NONE;
    size_t kept = 0;
    stepper->offers.count = 0;
    HG_EACH (step, stepper->result) {
        if (hg_step_is_offer(*step))
            HG_PUSH(stepper->arena, stepper->offers, *step);
        else
            stepper->result.at[kept++] = *step;
    }
    stepper->result.count = kept;
    HG_RESERVE(stepper->arena, stepper->next_receiver, stepper->offers.count);
    for (size_t i = stepper->offers.count; i-- > 0;) {
        const HgTransfer *offer = stepper->offers.at[i]->handshake;
        if (offer->receives.count > 0) {
            stepper->next_receiver.at[i] = stepper->first_receiver[offer->channel];
            stepper->first_receiver[offer->channel] = (HgIndex)i;
        }
    }
    HG_EACH (sender, stepper->offers) {
        const HgTransfer *offer = (*sender)->handshake;
        if (offer->sends.count == 0)
            continue;
        for (HgIndex i = stepper->first_receiver[offer->channel]; i != HG_NONE;
             i = stepper->next_receiver.at[i]) {
            hg_budget_charge(stepper->budget, 1);
            if (stepper->offers.at[i]->handshake->receives.at[0] == offer->sends.at[0])
                collect_handshake(stepper, (HgRulePair){(*sender)->rule, stepper->offers.at[i]->rule},
                                  control);
        }
    }
}

static void clear_group(Group *group)
{
    group->root = NULL;
    group->wide_leaf_count = 0;
}

static void clear_state(State *state)
{
    HG_EACH (group, state->groups)
        clear_group(group);
    for (size_t i = 0; state->index != NULL && i < state->rules.count; i++)
        clear_group(&state->singletons[i]);
}

static void clear_tables(HgStepper *stepper)
{
    for (size_t i = 0; i < stepper->model->components.count; i++)
        for (HgValue s = 0; s <= stepper->model->slots.at[stepper->model->components.at[i].slot].type.high;
             s++)
            clear_state(&stepper->components[i].states[s]);
    HG_EACH (pair, stepper->pairs)
        clear_group(pair);
    hg_arena_free(stepper->tables);
    stepper->tables = hg_arena_new_child(stepper->arena);
    stepper->table_bytes = 0;
}

static G_GNUC_NO_INLINE void collect_indexed_steps(HgStepper *stepper, const State *state,
                                                   const HgControl *control, const HgWord *contents)
{
    const HgIndices candidates = hg_receive_index_list_candidates(state->index, contents);
    HG_EACH (position, candidates)
        collect_steps(stepper, &state->singletons[*position], control);
}

/* Sets `result` to the steps and offers. `contents` may be NULL. */
static inline void collect_offers(HgStepper *stepper, const HgControl *control, const HgWord *contents)
{
    if (G_UNLIKELY(stepper->table_bytes > MAX_TABLE_BYTES))
        clear_tables(stepper);
    stepper->result.count = 0;
    HG_RESERVE(stepper->arena, stepper->result, 1);
    const size_t component_count = stepper->model->components.count;
    for (const Component *component = stepper->components; component < stepper->components + component_count;
         component++) {
        State *state = &component->states[(control[component->word] >> component->shift) & component->mask];
        if (contents != NULL && G_UNLIKELY(!state->is_index_built))
            build_index(stepper, state);
        if (contents != NULL && state->index != NULL) {
            collect_indexed_steps(stepper, state, control, contents);
            continue;
        }
        if (G_UNLIKELY(!state->grouped))
            build_groups(stepper, state);
        for (size_t i = 0; i < state->groups.count; i++)
            collect_steps(stepper, &state->groups.at[i], control);
    }
    hg_budget_charge(stepper->budget, 1 + (int64_t)(component_count + stepper->result.count) / 4);
}

HgSteps hg_stepper_list_offers(HgStepper *stepper, const HgControl *control)
{
    collect_offers(stepper, control, NULL);
    return (HgSteps){stepper->result.at, stepper->result.count};
}

/* Overlaps the cache misses on the steps of `result`. hg_step_copy() puts a step's arrays right after it. */
static void prefetch_steps(const HgStepper *stepper)
{
    enum { CACHE_LINE_BYTES = 64, LINES_PER_STEP = 4 };
    HG_EACH (step, stepper->result)
        for (size_t line = 0; line < LINES_PER_STEP; line++)
            __builtin_prefetch((const char *)*step + line * CACHE_LINE_BYTES);
}

HgSteps hg_stepper_list_steps(HgStepper *stepper, const HgControl *control)
{
    hg_stepper_list_offers(stepper, control);
    if (stepper->model->has_sync)
        match_offers(stepper, control);
    if (stepper->steps.count > MAX_CACHE_RESIDENT_STEPS)
        prefetch_steps(stepper);
    return (HgSteps){stepper->result.at, stepper->result.count};
}

HgSteps hg_stepper_list_transient_steps(HgStepper *stepper, const HgControl *control, const HgWord *contents)
{
    if (G_UNLIKELY(stepper->transient != NULL))
        g_clear_pointer(&stepper->transient, hg_arena_free);
    stepper->allows_transient = true;
    collect_offers(stepper, control, contents);
    if (stepper->model->has_sync)
        match_offers(stepper, control);
    stepper->allows_transient = false;
    return (HgSteps){stepper->result.at, stepper->result.count};
}

const HgStep *hg_stepper_get_step(const HgStepper *stepper, HgIndex id)
{
    HG_ASSERT(id < stepper->steps.count);
    return stepper->steps.at[id];
}
