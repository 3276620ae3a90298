#include "property/counting/ternary_evaluator.h"

/* A step that could make an ENABLED or READY atom true. */
typedef struct {
    const HgTransition *transition;
    bool counts_suffice; /* it does so whenever the configuration has what it takes */
} Candidate;
typedef HG_VECTOR(Candidate) Candidates;

struct HgTernaryEvaluator {
    HgEval eval;
    HgArena *arena;
    HgNet *net;
    HG_ARRAY_VIEW(HgTransition) steps;
    HgValue *values;        /* for each slot and cell */
    HgIndices *cell_places; /* for each cell's channel, its places */
    uint32_t *letters;      /* for each channel, how many letters it can ever hold */
    HgIntern *atoms;
    HG_VECTOR(Candidates) candidates; /* for each atom */
    const HgTransition *position;
    HgIndex needed_slot;
    bool is_inexact; /* the evaluation met an atom that it does not know */
};

const HgStep hg_no_events = {.id = HG_NONE, .rule = HG_NONE, .partner = HG_NONE};

static HgValue supply_slot(HgEval *eval, HgIndex slot)
{
    HgTernaryEvaluator *evaluator = (HgTernaryEvaluator *)eval;
    if (evaluator->needed_slot == HG_NONE)
        evaluator->needed_slot = slot;
    return evaluator->net->model->slots.at[slot].type.low;
}

static int64_t supply_atom(HgEval *eval, const HgExpr *atom)
{
    HgTernaryEvaluator *evaluator = (HgTernaryEvaluator *)eval;
    if (atom->uses == HG_USES_EVENTS && evaluator->position->step != NULL)
        return hg_step_satisfies(evaluator->position->step, atom);
    evaluator->is_inexact = true;
    return 0;
}

HgTernaryEvaluator *hg_ternary_evaluator_new(HgArena *arena, HgNet *net)
{
    const HgModel *model = net->model;
    HgTernaryEvaluator *evaluator = HG_NEW(arena, HgTernaryEvaluator, 1);
    *evaluator = (HgTernaryEvaluator){
        .arena = arena,
        .net = net,
        .steps = {HG_COPY(arena, HgTransition, net->transitions.at, net->step_count), net->step_count},
        .values = HG_NEW(arena, HgValue, model->slots.count + model->channels.count),
        .cell_places = HG_NEW(arena, HgIndices, model->channels.count),
        .letters = HG_NEW(arena, uint32_t, model->channels.count),
        .atoms = hg_intern_new(arena, sizeof(const HgExpr *))};
    evaluator->eval = (HgEval){.values = evaluator->values, .read_slot = supply_slot, .atom = supply_atom};
    for (HgIndex i = 0; i < model->slots.count; i++) {
        const HgType *type = &model->slots.at[i].type;
        evaluator->values[i] = type->low == type->high ? type->low : HG_ANY;
    }
    for (HgIndex i = 0; i < net->places.count; i++) {
        const HgNetPlace *place = &net->places.at[i];
        if (place->channel != HG_NONE) {
            evaluator->letters[place->channel]++;
        } else if (place->slot != HG_NONE && place->slot >= model->slots.count) {
            evaluator->values[place->slot] = HG_ANY;
            HG_PUSH(arena, evaluator->cell_places[place->slot - model->slots.count], i);
        }
    }
    return evaluator;
}

static bool receives_exactly(const HgTransfer *transfer, const HgExpr *ready)
{
    return transfer->channel == ready->message.channels.first &&
           hg_word_equal(transfer->receives, ready->message.word);
}

static bool is_candidate(const HgStep *step, const HgExpr *atom)
{
    if (atom->op == HG_OP_ENABLED)
        return hg_step_satisfies(step, atom->args.at[0]);
    HG_EACH (transfer, step->transfers)
        if (receives_exactly(transfer, atom))
            return true;
    return false;
}

/* Token counts do not determine emptiness, free capacity, or the letter at the head. */
static bool counts_suffice(const HgTernaryEvaluator *evaluator, const HgStep *step, const HgExpr *atom)
{
    HG_EACH (transfer, step->transfers) {
        if (hg_channel_is_cell(evaluator->net->model, transfer->channel))
            continue;
        const HgChannel *channel = &evaluator->net->model->channels.at[transfer->channel];
        const bool may_wait = transfer->sends.count > 0 && hg_channel_is_bounded_reliable(channel);
        const bool finds_word = atom->op == HG_OP_READY ? receives_exactly(transfer, atom)
                                                        : hg_channel_is_multiset(channel) ||
                                                              evaluator->letters[transfer->channel] == 1;
        if (transfer->tests_empty || may_wait || (transfer->receives.count > 0 && !finds_word))
            return false;
    }
    return true;
}

static Candidates get_candidates(HgTernaryEvaluator *evaluator, const HgExpr *atom)
{
    const HgIndex number = hg_intern(evaluator->atoms, &atom, sizeof atom);
    if (number < evaluator->candidates.count)
        return evaluator->candidates.at[number];
    Candidates found = {0};
    hg_budget_charge(hg_arena_get_budget(evaluator->arena), (int64_t)evaluator->steps.count);
    HG_EACH (transition, evaluator->steps)
        if (is_candidate(transition->step, atom))
            HG_PUSH(evaluator->arena, found,
                    (Candidate){transition, counts_suffice(evaluator, transition->step, atom)});
    HG_PUSH(evaluator->arena, evaluator->candidates, found);
    return found;
}

static bool is_state(const HgModel *model, HgIndex slot)
{
    return slot < model->slots.count && hg_slot_is_state(model, slot);
}

static HgTernary evaluate_candidate(HgTernaryEvaluator *evaluator, const Candidate *candidate,
                                    bool letters_given)
{
    HgIndex missing = HG_NONE;
    bool is_certain = candidate->counts_suffice;
    HG_EACH (arc, candidate->transition->takes) {
        const HgNetPlace *place = &evaluator->net->places.at[arc->place];
        if (place->slot == HG_NONE)
            is_certain = is_certain && (letters_given || hg_arcs_get_tokens(evaluator->position->takes,
                                                                            arc->place) >= arc->tokens);
        else if (evaluator->values[place->slot] == HG_ANY)
            missing =
                missing == HG_NONE || is_state(evaluator->net->model, place->slot) ? place->slot : missing;
        else if (evaluator->values[place->slot] != place->value)
            return HG_FALSE;
    }
    if (evaluator->needed_slot == HG_NONE)
        evaluator->needed_slot = missing;
    return is_certain && missing == HG_NONE ? HG_TRUE : HG_MAYBE;
}

static HgTernary evaluate_enabledness(HgTernaryEvaluator *evaluator, const HgExpr *atom)
{
    const Candidates candidates = get_candidates(evaluator, atom);
    hg_budget_charge(hg_arena_get_budget(evaluator->arena), (int64_t)candidates.count / 4);
    HgTernary best = HG_FALSE;
    for (size_t i = 0; i < candidates.count && best != HG_TRUE; i++) {
        const HgTernary truth = evaluate_candidate(evaluator, &candidates.at[i], atom->op == HG_OP_READY);
        best = MAX(best, truth);
    }
    return best;
}

static HgTernary make_ternary(bool value)
{
    return value ? HG_TRUE : HG_FALSE;
}

static HgTernary evaluate_atom(HgTernaryEvaluator *evaluator, const HgExpr *atom)
{
    if (atom->op == HG_OP_ENABLED || atom->op == HG_OP_READY)
        return evaluate_enabledness(evaluator, atom);
    evaluator->is_inexact = false;
    const bool value = hg_eval(&evaluator->eval, atom) != 0;
    return evaluator->needed_slot == HG_NONE && !evaluator->is_inexact ? make_ternary(value) : HG_MAYBE;
}

static HgTernary evaluate_formula(HgTernaryEvaluator *evaluator, const HgExpr *formula);

static HgTernary evaluate_junction(HgTernaryEvaluator *evaluator, const HgExpr *formula)
{
    const HgTernary decisive = make_ternary(formula->op == HG_OP_OR);
    HgTernary truth = HG_TRUE - decisive;
    for (uint32_t i = 0; i < formula->args.count && truth != decisive; i++) {
        const HgTernary part = evaluate_formula(evaluator, formula->args.at[i]);
        truth = part == decisive || part == HG_MAYBE ? part : truth;
    }
    return truth;
}

/* Sets `needed_slot` to the first unassigned slot that an undetermined operand reads. */
static HgTernary evaluate_formula(HgTernaryEvaluator *evaluator, const HgExpr *formula)
{
    const HgIndex earlier = evaluator->needed_slot;
    evaluator->needed_slot = HG_NONE;
    const HgTernary truth =
        formula->op == HG_OP_NOT ? HG_TRUE - evaluate_formula(evaluator, formula->args.at[0])
        : formula->op == HG_OP_AND || formula->op == HG_OP_OR ? evaluate_junction(evaluator, formula)
                                                              : evaluate_atom(evaluator, formula);
    if (earlier != HG_NONE || truth != HG_MAYBE)
        evaluator->needed_slot = earlier;
    return truth;
}

static void set_values(HgTernaryEvaluator *evaluator, bool known)
{
    HG_EACH (arc, evaluator->position->takes) {
        const HgNetPlace *place = &evaluator->net->places.at[arc->place];
        if (place->slot != HG_NONE)
            evaluator->values[place->slot] = known ? (HgValue)place->value : HG_ANY;
    }
}

HgTernary hg_ternary_evaluate(HgTernaryEvaluator *evaluator, const HgExpr *formula,
                              const HgTransition *transition)
{
    hg_budget_charge(hg_arena_get_budget(evaluator->arena), 1 + formula->args.count);
    evaluator->position = transition;
    evaluator->needed_slot = HG_NONE;
    set_values(evaluator, true);
    const HgTernary truth = evaluate_formula(evaluator, formula);
    set_values(evaluator, false);
    return truth;
}

HgIndices hg_ternary_list_values(HgTernaryEvaluator *evaluator, HgIndex slot, int64_t max_count)
{
    const HgModel *model = evaluator->net->model;
    HgIndices places = {0};
    if (slot >= model->slots.count) {
        const HgIndices cell_places = evaluator->cell_places[slot - model->slots.count];
        return (int64_t)cell_places.count <= max_count ? cell_places : places;
    }
    const HgType *type = &model->slots.at[slot].type;
    for (int64_t value = type->low; value <= type->high && (int64_t)type->high - type->low < max_count;
         value++)
        HG_PUSH(evaluator->arena, places, hg_net_intern_value_place(evaluator->net, slot, (HgValue)value));
    return places;
}

HgEvaluatedCases hg_ternary_split_cases(HgTernaryEvaluator *evaluator, const HgExpr *formula,
                                        HgTransition transition, int64_t max_count)
{
    HgArena *arena = evaluator->arena;
    HgEvaluatedCases cases = {0};
    HG_PUSH(arena, cases, (HgEvaluatedCase){.transition = transition});
    size_t kept = 0;
    for (size_t i = 0; i < cases.count; i++) {
        const HgTransition current = cases.at[i].transition;
        const HgTernary truth = hg_ternary_evaluate(evaluator, formula, &current);
        const HgIndices places =
            evaluator->needed_slot != HG_NONE
                ? hg_ternary_list_values(evaluator, evaluator->needed_slot, max_count - (int64_t)cases.count)
                : (HgIndices){0};
        if (places.count == 0)
            cases.at[kept++] = (HgEvaluatedCase){current, truth};
        HG_EACH (place, places)
            HG_PUSH(arena, cases,
                    (HgEvaluatedCase){.transition = {hg_arcs_copy_with_token(arena, current.takes, *place),
                                                     hg_arcs_copy_with_token(arena, current.gives, *place),
                                                     current.rule, current.step}});
    }
    cases.count = kept;
    return cases;
}
