#include "model/send_analysis.h"

#include "model/control.h"
#include "model/expr_builder.h"
#include "model/open_rule.h"
#include "model/step.h"

#include <stdlib.h>

enum { WORK_PER_ACTION = 16 };

typedef struct {
    HgIndices slots;
    HgIndices tasks; /* those that list this block */
    HgIntern *tuples;
    /* In a round, tuples 0..old_count-1 are from before the previous round, and the rest up to `count` new.
     */
    HgIndex old_count, count;
    HgIndex choice; /* the latest choice on this block in the current interpretation, or HG_NONE */
} Block;

/* A closed rule, or a handshake. */
typedef struct {
    HgRulePair pair;
    HgIndices blocks; /* those that it may read or write */
} Task;

/* One read of a slot. Its candidates are the tuples of the block that agree with all earlier choices, sorted
 * by the slot's value. Those in first..last-1 have the value that is chosen now. */
typedef struct {
    size_t first, last, end;
} Choice;

typedef struct {
    HgValue value;
    HgIndex tuple;
} Candidate;

struct HgSendAnalysis {
    HgEval eval;
    HgArena *arena;
    HgModel model; /* a copy, with the closed rules so far */
    HgInterpreter *interpreter;
    HgSendableLetters letters;
    HgIndex matched_count; /* the pairs of `letters` that the open rules have been instantiated for */
    uint64_t work, max_work;

    HG_VECTOR(HgOpenRule) open_rules;
    HgIndices *receivers; /* for each channel, the open rules with a pattern on it */
    HgIndices sync_rules[HG_ACTION_SEND + 1];
    HG_VECTOR(Task) tasks;
    HG_VECTOR(Block) blocks;
    HgIndex *block_of, *position_of; /* for each slot */
    HgValue *tuple;                  /* scratch */
    HgIndices slot_buffer;

    /* The position in the round. A task from an earlier round runs once for each of its blocks with new
     * tuples, which is then `delta_block` and restricted to those. A new task runs once, unrestricted. */
    HgIndices agenda; /* the tasks of this round, of which those from `old_task_count` on are new */
    HgIndices delta_blocks, grown_blocks; /* with tuples from the previous round, and from this one */
    size_t old_task_count, task_count, agenda_position, next_block;
    HgIndex delta_block;
    bool is_in_task;
    HG_VECTOR(Choice) choices;
    HG_VECTOR(Candidate) candidates;
    size_t used_choices;
};

static void charge_work(HgSendAnalysis *self, size_t units)
{
    self->work += units;
    hg_budget_charge(hg_arena_get_budget(self->arena), (int64_t)units);
}

static bool is_over_limit(const HgSendAnalysis *self)
{
    return self->work > self->max_work || hg_intern_get_count(self->letters.pairs) > HG_MAX_LETTERS;
}

static void add_letters(const HgModel *model, HgSendableLetters letters, HgIndex channel, HgWord word)
{
    HG_EACH (letter, word)
        if (*letter >= model->letter_table->first)
            hg_intern(letters.pairs, &(HgChannelLetter){channel, *letter - model->letter_table->first},
                      sizeof(HgChannelLetter));
}

HgSendableLetters hg_sendable_letters_new(HgArena *arena, const HgModel *model)
{
    const HgSendableLetters letters = {hg_intern_new(arena, 0),
                                       hg_intern_new(arena, sizeof(HgChannelLetter))};
    const HgIntern *keys = model->letter_table->keys;
    for (HgIndex i = 0; i < hg_intern_get_count(keys); i++)
        hg_intern(letters.keys, hg_intern_get_key(keys, i), hg_intern_get_key_size(keys, i));
    for (HgIndex channel = 0; channel < model->channels.count; channel++)
        add_letters(model, letters, channel, model->channels.at[channel].initial);
    return letters;
}

/* The lowest slot in the block of `slot`. */
static HgIndex find_representative(const HgModel *model, HgPartition partition, HgIndex slot)
{
    const HgSlot *descriptor = &model->slots.at[slot];
    if (partition == HG_PARTITION_GLOBAL)
        return 0;
    if (partition == HG_PARTITION_COMPONENT && descriptor->owner != HG_NONE && !descriptor->ghost)
        return model->components.at[descriptor->owner].slot;
    return descriptor->variable != NULL ? descriptor->variable->first_slot : slot;
}

static void build_blocks(HgSendAnalysis *self, HgPartition partition)
{
    const HgModel *model = &self->model;
    HgIntern *representatives = hg_intern_new(self->arena, sizeof(HgIndex));
    for (HgIndex slot = 0; slot < model->slots.count; slot++) {
        const HgIndex representative = find_representative(model, partition, slot);
        const HgIndex index = hg_intern(representatives, &representative, sizeof representative);
        if (index == self->blocks.count)
            HG_PUSH(self->arena, self->blocks, {.choice = HG_NONE});
        self->block_of[slot] = index;
        self->position_of[slot] = (HgIndex)self->blocks.at[index].slots.count;
        HG_PUSH(self->arena, self->blocks.at[index].slots, slot);
    }
}

static void add_tuple(HgSendAnalysis *self, const Block *block)
{
    charge_work(self, 1 + block->slots.count / 16);
    const bool has_grown = hg_intern_get_count(block->tuples) > block->count;
    if (hg_intern(block->tuples, self->tuple, block->slots.count * sizeof(HgValue)) == block->count &&
        !has_grown)
        HG_PUSH(self->arena, self->grown_blocks, (HgIndex)(block - self->blocks.at));
}

static void add_initial_tuples(HgSendAnalysis *self)
{
    HgValue *values = HG_NEW(self->arena, HgValue, self->model.slots.count);
    hg_initial_get_first(&self->model, values);
    HG_EACH (block, self->blocks) {
        block->tuples = hg_intern_new(self->arena, block->slots.count * sizeof(HgValue));
        HG_EACH (slot, block->slots) {
            const HgSlot *descriptor = &self->model.slots.at[*slot];
            if (descriptor->any_initial &&
                descriptor->variable->type->cardinality > self->max_work / WORK_PER_ACTION)
                self->work += self->max_work + 1; /* enumerating them would reach the limit */
        }
        bool has_next = true;
        while (has_next && !is_over_limit(self)) {
            for (size_t i = 0; i < block->slots.count; i++)
                self->tuple[i] = values[block->slots.at[i]];
            add_tuple(self, block);
            charge_work(self, WORK_PER_ACTION);
            has_next = false;
            for (size_t i = 0; i < block->slots.count && !has_next; i++)
                has_next = hg_initial_advance_slot(&self->model, block->slots.at[i], values);
        }
    }
}

static void add_task(HgSendAnalysis *self, HgRulePair pair)
{
    HgIndices *slots = &self->slot_buffer;
    slots->count = 0;
    const HgIndex rules[] = {pair.rule, pair.partner};
    for (size_t i = 0; i < G_N_ELEMENTS(rules) && rules[i] != HG_NONE; i++) {
        const HgRule *rule = &self->model.rules.at[rules[i]];
        HG_PUSH(self->arena, *slots, self->model.components.at[rule->component].slot);
        hg_rule_list_reads(self->arena, rule, slots);
        hg_rule_list_writes(self->arena, rule, slots);
    }
    charge_work(self, WORK_PER_ACTION + slots->count / 4);
    Task task = {.pair = pair};
    HG_EACH (slot, *slots) {
        Block *block = &self->blocks.at[self->block_of[*slot]];
        if (block->tasks.count > 0 && block->tasks.at[block->tasks.count - 1] == self->tasks.count)
            continue;
        HG_PUSH(self->arena, task.blocks, self->block_of[*slot]);
        HG_PUSH(self->arena, block->tasks, (HgIndex)self->tasks.count);
    }
    HG_PUSH(self->arena, self->tasks, task);
}

static void add_rule(HgSendAnalysis *self, HgRule rule)
{
    if (hg_expr_is_const(rule.guard, false))
        return;
    const HgIndex index = (HgIndex)self->model.rules.count;
    HG_PUSH(self->arena, self->model.rules, rule);
    const bool is_sync = hg_rule_is_sync(&self->model, &rule);
    /* A sender alone yields its offer, from which the receivers are instantiated. */
    if (!is_sync || rule.actions.at[0].kind == HG_ACTION_SEND)
        add_task(self, (HgRulePair){index, HG_NONE});
    if (!is_sync)
        return;
    const HgAction *action = &rule.actions.at[0];
    const bool is_sender = action->kind == HG_ACTION_SEND;
    const HgIndices *partners = &self->sync_rules[is_sender ? HG_ACTION_RECEIVE : HG_ACTION_SEND];
    for (size_t i = 0; i < partners->count && !is_over_limit(self); i++) {
        const HgIndex partner = partners->at[i];
        const HgSpan channels = self->model.rules.at[partner].actions.at[0].targets;
        charge_work(self, 1);
        if (hg_span_has(channels, action->targets.first) || hg_span_has(action->targets, channels.first))
            add_task(self, is_sender ? (HgRulePair){index, partner} : (HgRulePair){partner, index});
    }
    HG_PUSH(self->arena, self->sync_rules[action->kind], index);
}

/* Adds the instances for the last match of `fixed` and all matches of the other patterns from `index` on. */
static void add_instances(HgSendAnalysis *self, HgOpenRule *open, const HgReceivePattern *fixed, size_t index)
{
    if (index == open->patterns.count) {
        charge_work(self, WORK_PER_ACTION * (1 + open->rule->actions.count));
        add_rule(self, hg_open_rule_instantiate(self->arena, &self->model, open));
        return;
    }
    const HgReceivePattern *pattern = &open->patterns.at[index];
    const HgIndex count = hg_intern_get_count(pattern->matches);
    for (HgIndex i = pattern == fixed ? count - 1 : 0; i < count && !is_over_limit(self); i++) {
        hg_open_rule_bind(open, pattern, hg_intern_get_key(pattern->matches, i));
        add_instances(self, open, fixed, index + 1);
    }
}

static void match_letter(HgSendAnalysis *self, HgChannelLetter letter)
{
    HG_EACH (index, self->receivers[letter.channel]) {
        HgOpenRule *open = &self->open_rules.at[*index];
        charge_work(self, open->patterns.count);
        HG_EACH (pattern, open->patterns)
            if (hg_span_has(pattern->channels, letter.channel) &&
                hg_pattern_add_match(pattern, hg_intern_get_key(self->letters.keys, letter.key)))
                add_instances(self, open, pattern, 0);
    }
}

/* Appends to `candidates` the tuples of the block that agree with the choices so far. */
static void list_candidates(HgSendAnalysis *self, HgIndex index)
{
    const Block *block = &self->blocks.at[index];
    const size_t start = self->candidates.count;
    if (block->choice != HG_NONE) {
        const Choice *choice = &self->choices.at[block->choice];
        for (size_t i = choice->first; i < choice->last; i++)
            HG_PUSH(self->arena, self->candidates, self->candidates.at[i]);
    } else {
        for (HgIndex i = index == self->delta_block ? block->old_count : 0; i < block->count; i++)
            HG_PUSH(self->arena, self->candidates, {0, i});
    }
    charge_work(self, 1 + (self->candidates.count - start) / 2);
}

static int compare_candidates(gconstpointer a, gconstpointer b)
{
    const Candidate *left = a, *right = b;
    if (left->value != right->value)
        return left->value < right->value ? -1 : 1;
    return left->tuple < right->tuple ? -1 : 1;
}

static void select_next_value(const HgSendAnalysis *self, Choice *choice)
{
    choice->first = choice->last;
    while (choice->last < choice->end &&
           self->candidates.at[choice->last].value == self->candidates.at[choice->first].value)
        choice->last++;
}

static void push_choice(HgSendAnalysis *self, HgIndex slot)
{
    const size_t start = self->candidates.count;
    list_candidates(self, self->block_of[slot]);
    const HgIntern *tuples = self->blocks.at[self->block_of[slot]].tuples;
    bool is_sorted = true;
    for (size_t i = start; i < self->candidates.count; i++) {
        Candidate *candidate = &self->candidates.at[i];
        candidate->value =
            ((const HgValue *)hg_intern_get_key(tuples, candidate->tuple))[self->position_of[slot]];
        is_sorted &= i == start || candidate[-1].value <= candidate->value;
    }
    if (!is_sorted) {
        charge_work(self, self->candidates.count - start);
        qsort(self->candidates.at + start, self->candidates.count - start, sizeof(Candidate),
              compare_candidates);
    }
    Choice choice = {.last = start, .end = self->candidates.count};
    select_next_value(self, &choice);
    HG_ASSERT(choice.first < choice.last);
    HG_PUSH(self->arena, self->choices, choice);
}

/* An interpretation reads each slot once, in an order fixed by the values so far, so choices form a stack. */
static HgValue choose_value(HgEval *eval, HgIndex slot)
{
    HgSendAnalysis *self = (HgSendAnalysis *)eval;
    if (self->used_choices == self->choices.count)
        push_choice(self, slot);
    self->blocks.at[self->block_of[slot]].choice = (HgIndex)self->used_choices;
    return self->candidates.at[self->choices.at[self->used_choices++].first].value;
}

/* False after the last combination of choices. */
static bool advance_choices(HgSendAnalysis *self)
{
    for (; self->choices.count > 0; self->choices.count--) {
        Choice *choice = &self->choices.at[self->choices.count - 1];
        self->candidates.count = choice->end;
        if (choice->last < choice->end) {
            select_next_value(self, choice);
            return true;
        }
    }
    self->candidates.count = 0;
    return false;
}

/* Adds the image under `step` of each tuple of the block that agrees with the choices. */
static void apply_writes(HgSendAnalysis *self, const HgStep *step, HgIndex index)
{
    const Block *block = &self->blocks.at[index];
    size_t write_count = 0;
    HG_EACH (write, step->writes)
        write_count += self->block_of[write->slot] == index;
    if (write_count == 0)
        return;
    const size_t start = self->candidates.count;
    if (write_count == block->slots.count)
        HG_PUSH(self->arena, self->candidates, {0, 0});
    else
        list_candidates(self, index);
    for (size_t i = start; i < self->candidates.count; i++) {
        memcpy(self->tuple, hg_intern_get_key(block->tuples, self->candidates.at[i].tuple),
               block->slots.count * sizeof(HgValue));
        HG_EACH (write, step->writes)
            if (self->block_of[write->slot] == index)
                self->tuple[self->position_of[write->slot]] = write->value;
        add_tuple(self, block);
    }
    self->candidates.count = start;
}

/* Interprets the current task for the current choices, and advances these. */
static void interpret_task(HgSendAnalysis *self)
{
    const Task *task = &self->tasks.at[self->agenda.at[self->agenda_position]];
    HG_EACH (index, task->blocks)
        self->blocks.at[*index].choice = HG_NONE;
    self->used_choices = 0;
    const HgStep *step = hg_interpret(self->interpreter, &self->eval, task->pair.rule, task->pair.partner);
    charge_work(self, 2 + (self->used_choices + task->blocks.count) / 2);
    if (step != NULL && step->fault == NULL) {
        charge_work(self, self->model.rules.at[task->pair.rule].actions.count / 2);
        HG_EACH (transfer, step->transfers)
            add_letters(&self->model, self->letters, transfer->channel, transfer->sends);
        if (step->handshake != NULL)
            add_letters(&self->model, self->letters, step->handshake->channel, step->handshake->sends);
        HG_EACH (index, task->blocks)
            apply_writes(self, step, *index);
    }
    self->is_in_task = advance_choices(self);
}

/* Moves to the next run of a task in this round, or past the current task. */
static void advance_task(HgSendAnalysis *self)
{
    const HgIndex task = self->agenda.at[self->agenda_position];
    const HgIndices *blocks = &self->tasks.at[task].blocks;
    charge_work(self, 1);
    if (task >= self->old_task_count && self->next_block == 0) {
        self->delta_block = HG_NONE;
        self->next_block = blocks->count;
        self->is_in_task = true;
    }
    while (!self->is_in_task && self->next_block < blocks->count) {
        self->delta_block = blocks->at[self->next_block++];
        self->is_in_task =
            self->blocks.at[self->delta_block].old_count < self->blocks.at[self->delta_block].count;
    }
    if (!self->is_in_task) {
        self->agenda_position++;
        self->next_block = 0;
    }
}

/* False at the fixpoint. */
static bool start_round(HgSendAnalysis *self)
{
    self->agenda_position = self->agenda.count = 0;
    self->old_task_count = self->task_count;
    self->task_count = self->tasks.count;
    HG_EACH (index, self->delta_blocks)
        self->blocks.at[*index].old_count = self->blocks.at[*index].count;
    self->delta_blocks.count = 0;
    HG_EACH (index, self->grown_blocks) {
        Block *block = &self->blocks.at[*index];
        block->count = hg_intern_get_count(block->tuples);
        HG_PUSH(self->arena, self->delta_blocks, *index);
        HG_APPEND(self->arena, self->agenda, block->tasks);
    }
    self->grown_blocks.count = 0;
    for (size_t task = self->old_task_count; task < self->task_count; task++)
        HG_PUSH(self->arena, self->agenda, (HgIndex)task);
    charge_work(self, 1 + (self->delta_blocks.count + self->agenda.count) / 4);
    hg_indices_normalize(&self->agenda);
    return self->agenda.count > 0;
}

/* An open sender makes its offer even if its later receives match no letter, and the handshake may fault
 * before them. So the offer is a task of its own, under the conjuncts that read no received field. */
static void add_offer(HgSendAnalysis *self, HgRule sender)
{
    HgExprs negated_conjuncts = {0};
    hg_expr_list_disjuncts(self->arena, sender.guard, false, &negated_conjuncts);
    HgExprs conjuncts = {0};
    HG_EACH (negation, negated_conjuncts)
        if (!hg_expr_has_operator(*negation, HG_OP_TEMPORARY))
            HG_PUSH(self->arena, conjuncts, hg_build_not(self->arena, *negation));
    sender.guard = hg_build_conjunction(self->arena, conjuncts);
    sender.actions.count = 1;
    HG_PUSH(self->arena, self->model.rules, sender);
    add_task(self, (HgRulePair){(HgIndex)self->model.rules.count - 1, HG_NONE});
}

static void add_open_rule(HgSendAnalysis *self, const HgRule *rule)
{
    if (hg_rule_is_sync(&self->model, rule) && rule->actions.at[0].kind == HG_ACTION_SEND)
        add_offer(self, *rule);
    const HgIndex index = (HgIndex)self->open_rules.count;
    HG_PUSH(self->arena, self->open_rules, hg_open_rule_new(self->arena, rule));
    HG_EACH (pattern, self->open_rules.at[index].patterns) {
        charge_work(self, pattern->channels.count);
        for (HgIndex i = 0; i < pattern->channels.count; i++)
            HG_PUSH(self->arena, self->receivers[pattern->channels.first + i], index);
    }
}

HgSendAnalysis *hg_send_analysis_new(HgArena *arena, const HgModel *model, HgPartition partition,
                                     uint32_t max_work)
{
    HgSendAnalysis *self = HG_NEW(arena, HgSendAnalysis, 1);
    HgValue *unassigned = hg_values_new_unassigned(arena, model);
    *self = (HgSendAnalysis){.eval = {.values = unassigned, .read_slot = choose_value},
                             .arena = arena,
                             .model = *model,
                             .max_work = max_work,
                             .letters = hg_sendable_letters_new(arena, model),
                             .receivers = HG_NEW(arena, HgIndices, model->channels.count),
                             .block_of = HG_NEW(arena, HgIndex, model->slots.count),
                             .position_of = HG_NEW(arena, HgIndex, model->slots.count),
                             .tuple = HG_NEW(arena, HgValue, model->slots.count)};
    self->model.rules = (__typeof__(model->rules)){0};
    self->interpreter = hg_interpreter_new(arena, &self->model);
    build_blocks(self, partition);
    add_initial_tuples(self);
    HG_EACH (rule, model->rules)
        if (rule->open_count > 0)
            add_open_rule(self, rule);
        else
            add_rule(self, *rule);
    return self;
}

static HgAnalysisStatus iterate_until(HgSendAnalysis *self, uint64_t cost_limit)
{
    while (!is_over_limit(self)) {
        const HgIndex letter_count = hg_intern_get_count(self->letters.pairs);
        if (self->work + (uint64_t)letter_count * HG_COST_PER_LETTER >= cost_limit)
            return HG_ANALYSIS_RUNNING;
        if (self->is_in_task)
            interpret_task(self);
        else if (self->agenda_position < self->agenda.count)
            advance_task(self);
        else if (self->matched_count < letter_count)
            match_letter(self, *(const HgChannelLetter *)hg_intern_get_key(self->letters.pairs,
                                                                           self->matched_count++));
        else if (!start_round(self))
            return HG_ANALYSIS_COMPLETE;
    }
    return HG_ANALYSIS_OVER_LIMIT;
}

HgAnalysisStatus hg_send_analysis_run(HgSendAnalysis *analysis, uint64_t cost_limit)
{
    /* Every letter expression points to the model's table, so it must hold this analysis's keys meanwhile. */
    HgLetterTable *table = analysis->model.letter_table;
    HgIntern *provisional_keys = table->keys;
    table->keys = analysis->letters.keys;
    const HgAnalysisStatus status = iterate_until(analysis, cost_limit);
    table->keys = provisional_keys;
    return status;
}

HgSendableLetters hg_send_analysis_get_letters(const HgSendAnalysis *analysis)
{
    return analysis->letters;
}
