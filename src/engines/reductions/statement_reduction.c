/* Decides a query on the model whose local statements are merged, and splits the moves of its run again. */
#include "engines/proof.h"
#include "engines/reductions/reduce.h"
#include "transform/merged_statements.h"

/* The statements of a merged rule that the run of the original model has yet to execute. */
typedef struct {
    HgIndex component;
    const HgStatement *at;
    uint32_t count;
} Remainder;

typedef struct {
    const HgModel *model;
    HgRun *run;
    HgWalk *walk; /* at the end of `run` */
} Splitter;

static Remainder make_remainder(const HgModel *merged, HgIndex index)
{
    if (index == HG_NONE)
        return (Remainder){.component = HG_NONE};
    const HgRule *rule = &merged->rules.at[index];
    return (Remainder){rule->component, rule->statements.at, rule->statements.count};
}

/* The first rule after `previous`, which may be HG_NONE, that starts `remainder` from the current state. */
static HgIndex find_next_rule(const Splitter *self, const Remainder *remainder, HgIndex previous)
{
    const HgComponent *component = &self->model->components.at[remainder->component];
    for (HgIndex index = previous != HG_NONE ? previous + 1 : component->rules.first;
         hg_span_has(component->rules, index); index++) {
        const HgRule *rule = &self->model->rules.at[index];
        bool matches = rule->source == self->walk->config->values[component->slot] &&
                       rule->statements.count <= remainder->count;
        for (uint32_t i = 0; matches && i < rule->statements.count; i++)
            matches = rule->statements.at[i].text == remainder->at[i].text;
        if (matches)
            return index;
    }
    return HG_NONE;
}

static bool try_pair(const Splitter *self, HgRulePair pair, bool is_fault)
{
    const HgStep *step = hg_walk_interpret(self->walk, pair);
    return step != NULL && (step->fault != NULL) == is_fault;
}

/* The possible step, or fault, that starts the remainders. Its `rule` is HG_NONE if there is none. The
 * statements determine it, except in which of several equivalent rules executes them. */
static HgRulePair find_pair(const Splitter *self, const Remainder *first, const Remainder *second,
                            bool is_fault)
{
    HgRulePair pair = {HG_NONE, HG_NONE};
    hg_budget_charge(hg_arena_get_budget(self->run->arena),
                     1 + self->model->components.at[first->component].rules.count / 8);
    while ((pair.rule = find_next_rule(self, first, pair.rule)) != HG_NONE) {
        if (second->count == 0 && try_pair(self, pair, is_fault))
            return pair;
        while (second->count > 0 && (pair.partner = find_next_rule(self, second, pair.partner)) != HG_NONE)
            if (try_pair(self, pair, is_fault))
                return pair;
    }
    return pair;
}

static void consume_statements(const Splitter *self, Remainder *remainder, HgIndex rule)
{
    const uint32_t count = rule != HG_NONE ? self->model->rules.at[rule].statements.count : 0;
    remainder->at += count;
    remainder->count -= count;
}

/* The first of the resulting moves has the channel actions of `move`, and so takes its losses. A fault ends
 * the run. In a handshake, only the receiver continues. */
static bool split_move(const Splitter *self, const HgModel *merged, HgMove move, bool is_fault)
{
    Remainder first = make_remainder(merged, move.rule), second = make_remainder(merged, move.partner);
    while (first.count > 0) {
        self->run->faulty = is_fault ? find_pair(self, &first, &second, true) : self->run->faulty;
        if (is_fault && self->run->faulty.rule != HG_NONE)
            return true;
        const HgRulePair pair = find_pair(self, &first, &second, false);
        move.rule = pair.rule;
        move.partner = pair.partner;
        if (pair.rule == HG_NONE || !hg_walk_take_move(self->walk, &move))
            return false;
        hg_run_append(self->run, &move);
        move = (HgMove){0};
        consume_statements(self, &first, pair.rule);
        if (pair.partner != HG_NONE) {
            consume_statements(self, &second, pair.partner);
            first = second;
            second = make_remainder(merged, HG_NONE);
        }
    }
    return !is_fault;
}

/* NULL if some move does not split into moves of `model`. */
static const HgRun *split_run(HgArena *arena, const HgModel *model, const HgRun *merged)
{
    HgRun *run = hg_run_copy(arena, merged);
    run->model = model;
    run->moves.count = 0;
    run->shortest = false;
    const Splitter self = {model, run, hg_walk_new(arena, run)};
    for (size_t i = 0; i < merged->moves.count; i++) {
        run->loop = i == merged->loop ? (HgIndex)run->moves.count : run->loop;
        if (!split_move(&self, merged->model, merged->moves.at[i], false))
            return NULL;
    }
    const HgMove fault = {.rule = merged->faulty.rule, .partner = merged->faulty.partner};
    return merged->ending != HG_END_FAULT || split_move(&self, merged->model, fault, true) ? run : NULL;
}

bool hg_decide_with_merged_statements(HgJob *job)
{
    const HgModel *merged = hg_job_allows_reduction(job, HG_REDUCTION_PARTIAL_ORDER)
                                ? hg_model_merge_statements(job->arena, job->model, job->query->property)
                                : NULL;
    if (merged == NULL)
        return false;
    hg_job_log_reduction(job, HG_REDUCTION_PARTIAL_ORDER, "merges local statements");
    hg_job_suspend_others(job);
    const HgAnswer answer = hg_job_run_subquery(job, merged, job->query->property, job->proof_requested);
    if (answer.run != NULL) {
        hg_report_candidate(job, answer.method, split_run(job->arena, job->model, answer.run));
    } else if (answer.verdict == hg_query_get_verdict(job->query, false)) {
        hg_report_implied_proof(job, hg_arena_printf(job->arena, "%s, with merged statements", answer.method),
                                "merged-statements", answer);
    }
    return true;
}
