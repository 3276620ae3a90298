#include "checker/ranking/marks.h"

#include "model/contents.h"
#include "util/bit_set.h"
#include "util/intern.h"

/* A mark's expression as connectives over leaves. The operands of a term are consecutive terms. */
typedef struct {
    const HgExpr *expr;
    HgSpan operands;
    HgIndex atom; /* for ENABLED and READY, or HG_NONE */
} Term;

typedef struct {
    const HgExpr *expr;
    HgIndices marks; /* that mention it */
    HgTernary truth; /* at this node */
} Atom;

/* The atoms and marks that a step can affect, at any node. */
typedef struct {
    bool known;
    HgIndices atoms, event_marks;
} StepSummary;

/* An event of the mark `index`, or the ENABLED or READY atom `index`. */
typedef struct {
    const HgExpr *expr;
    HgIndex index;
} StepTest;
typedef HG_VECTOR(StepTest) StepTests;

struct HgMarkEvaluator {
    HgArena *arena;
    const HgModel *model;
    const HgCondition *condition;
    HG_VECTOR(Term) terms; /* term i is mark i */
    HgIntern *atom_numbers;
    HG_VECTOR(Atom) atoms;
    StepTests general_tests;
    HG_VECTOR(StepTests) tests_by_letter; /* those that only a step that transfers the letter can pass */
    StepTests *tests_by_rule;             /* those that only a step of the rule can pass */
    HgIndices slot_marks;
    HG_VECTOR(StepSummary) steps;
    uint64_t
        *default_marks; /* the marks other than slot_marks, when no step is enabled and no event occurs */
    uint64_t *base;
    const HgValue *values;
    const HgPartialContents *contents;
    HgIndices possible_atoms; /* the atoms that may hold at this node */
};

static void add_step_test(HgMarkEvaluator *evaluator, const HgExpr *expr, HgIndex index)
{
    const HgExpr *event = expr->op == HG_OP_ENABLED ? expr->args.at[0] : expr;
    const HgExpr *conjunct = event->op == HG_OP_AND ? event->args.at[0] : event;
    if (conjunct->op == HG_OP_TAKES) {
        hg_budget_charge(hg_arena_get_budget(evaluator->arena), conjunct->rules.count / 4);
        HG_EACH (rule, conjunct->rules)
            HG_PUSH(evaluator->arena, evaluator->tests_by_rule[*rule], {expr, index});
        return;
    }
    const bool has_word = event->op == HG_OP_SENT || event->op == HG_OP_RECEIVED ||
                          (event->op == HG_OP_READY &&
                           evaluator->model->channels.at[event->message.channels.first].kind == HG_LOSSY);
    StepTests *tests = &evaluator->general_tests;
    if (has_word && event->message.word.count == 1) {
        const HgLetter letter = event->message.word.at[0];
        HG_EXTEND(evaluator->arena, evaluator->tests_by_letter, letter, (StepTests){0});
        tests = &evaluator->tests_by_letter.at[letter];
    }
    HG_PUSH(evaluator->arena, *tests, {expr, index});
}

static HgIndex intern_atom(HgMarkEvaluator *evaluator, const HgExpr *expr, HgIndex mark)
{
    const HgIndex atom = hg_intern(evaluator->atom_numbers, &expr, sizeof expr);
    if (atom == evaluator->atoms.count) {
        HG_PUSH(evaluator->arena, evaluator->atoms, (Atom){.expr = expr});
        add_step_test(evaluator, expr, atom);
    }
    if (mark != HG_NONE)
        HG_PUSH(evaluator->arena, evaluator->atoms.at[atom].marks, mark);
    return atom;
}

static void intern_guard_atoms(HgMarkEvaluator *evaluator, const HgExpr *expr)
{
    hg_budget_charge(hg_arena_get_budget(evaluator->arena), 1);
    if (expr->op == HG_OP_ENABLED)
        intern_atom(evaluator, expr, HG_NONE);
    else if (expr->uses & HG_USES_ENABLED)
        HG_EACH (operand, expr->args)
            intern_guard_atoms(evaluator, *operand);
}

static void compile_term(HgMarkEvaluator *evaluator, HgIndex term, HgIndex mark)
{
    const HgExpr *expr = evaluator->terms.at[term].expr;
    hg_budget_charge(hg_arena_get_budget(evaluator->arena), 1);
    if (expr->op == HG_OP_ENABLED || expr->op == HG_OP_READY) {
        evaluator->terms.at[term].atom = intern_atom(evaluator, expr, mark);
    } else if (hg_expr_is_event_atom(expr)) {
        add_step_test(evaluator, expr, mark);
    } else if (expr->uses & (HG_USES_ENABLED | HG_USES_EVENTS | HG_USES_CONTENTS)) {
        const HgSpan operands = {(HgIndex)evaluator->terms.count, expr->args.count};
        evaluator->terms.at[term].operands = operands;
        HG_EACH (operand, expr->args)
            HG_PUSH(evaluator->arena, evaluator->terms, (Term){.expr = *operand, .atom = HG_NONE});
        for (HgIndex i = 0; i < operands.count; i++)
            compile_term(evaluator, operands.first + i, mark);
    }
}

typedef struct {
    HgEval eval;
    const HgMarkEvaluator *evaluator;
    const HgStep *step;
    bool is_unknown;
} AtomEvaluator;

static int64_t evaluate_atom(HgEval *eval, const HgExpr *expr)
{
    AtomEvaluator *atom_evaluator = (AtomEvaluator *)eval;
    if (expr->uses & HG_USES_CONTENTS)
        return hg_evaluate_partial_atom(atom_evaluator->evaluator->contents, expr,
                                        &atom_evaluator->is_unknown);
    if (expr->op != HG_OP_ENABLED && expr->op != HG_OP_READY)
        return hg_step_satisfies(atom_evaluator->step, expr);
    const HgMarkEvaluator *evaluator = atom_evaluator->evaluator;
    const HgTernary truth =
        evaluator->atoms.at[hg_intern_find(evaluator->atom_numbers, &expr, sizeof expr)].truth;
    atom_evaluator->is_unknown |= truth == HG_MAYBE;
    return truth == HG_TRUE;
}

/* `expr` is unknown as soon as it reads something unknown. */
static HgTernary evaluate_leaf(const HgMarkEvaluator *evaluator, const HgExpr *expr, const HgStep *step)
{
    if (hg_expr_is_event_atom(expr))
        return step != NULL && hg_step_satisfies(step, expr) ? HG_TRUE : HG_FALSE;
    AtomEvaluator atom_evaluator = {
        {.values = evaluator->values, .atom = evaluate_atom}, evaluator, step, false};
    const bool holds = hg_eval(&atom_evaluator.eval, expr) != 0;
    if (atom_evaluator.is_unknown && !hg_prefix_decides_comparison(evaluator->contents, expr))
        return HG_MAYBE;
    return holds ? HG_TRUE : HG_FALSE;
}

HgTernary hg_marks_evaluate_guard(const HgMarkEvaluator *evaluator, const HgExpr *expr, const HgStep *step)
{
    if (!(expr->uses & (HG_USES_ENABLED | HG_USES_CONTENTS)) || !hg_expr_is_connective(expr))
        return evaluate_leaf(evaluator, expr, step);
    HgTernary truth = expr->op == HG_OP_OR ? HG_FALSE : HG_TRUE;
    HG_EACH (operand, expr->args) {
        const HgTernary value = hg_marks_evaluate_guard(evaluator, *operand, step);
        truth = expr->op == HG_OP_OR ? MAX(truth, value) : MIN(truth, value);
    }
    return expr->op == HG_OP_NOT ? HG_TRUE - truth : truth;
}

/* Kleene's logic. */
static HgTernary evaluate_term(const HgMarkEvaluator *evaluator, HgIndex index, const HgStep *step)
{
    const Term *term = &evaluator->terms.at[index];
    const HgOp op = term->expr->op;
    if (term->atom != HG_NONE)
        return evaluator->atoms.at[term->atom].truth;
    if (term->operands.count > 0 && op == HG_OP_NOT)
        return HG_TRUE - evaluate_term(evaluator, term->operands.first, step);
    if (term->operands.count > 0 && (op == HG_OP_AND || op == HG_OP_OR)) {
        const HgTernary decisive = op == HG_OP_AND ? HG_FALSE : HG_TRUE;
        HgTernary truth = HG_TRUE - decisive;
        for (HgIndex i = 0; i < term->operands.count && truth != decisive; i++) {
            const HgTernary operand = evaluate_term(evaluator, term->operands.first + i, step);
            truth = op == HG_OP_AND ? MIN(truth, operand) : MAX(truth, operand);
        }
        return truth;
    }
    return evaluate_leaf(evaluator, term->expr, step);
}

static bool is_mark_set(const HgMarkEvaluator *evaluator, HgIndex mark, const HgStep *step)
{
    return evaluate_term(evaluator, mark, step) >=
           (evaluator->condition->marks.at[mark].is_may ? HG_MAYBE : HG_TRUE);
}

static void update_mark(const HgMarkEvaluator *evaluator, uint64_t *bits, HgIndex mark)
{
    const uint64_t bit = UINT64_C(1) << (mark % 64);
    bits[mark / 64] = is_mark_set(evaluator, mark, NULL) ? bits[mark / 64] | bit : bits[mark / 64] & ~bit;
}

HgMarkEvaluator *hg_mark_evaluator_new(HgArena *arena, const HgModel *model, const HgCondition *condition)
{
    HgMarkEvaluator *evaluator = HG_NEW(arena, HgMarkEvaluator, 1);
    *evaluator = (HgMarkEvaluator){.arena = arena,
                                   .model = model,
                                   .condition = condition,
                                   .atom_numbers = hg_intern_new(arena, sizeof(const HgExpr *)),
                                   .tests_by_rule = HG_NEW(arena, StepTests, model->rules.count),
                                   .default_marks = HG_NEW(arena, uint64_t, hg_count_mark_words(condition)),
                                   .base = HG_NEW(arena, uint64_t, hg_count_mark_words(condition))};
    HG_EACH (mark, condition->marks)
        HG_PUSH(arena, evaluator->terms, (Term){.expr = mark->expr, .atom = HG_NONE});
    for (HgIndex mark = 0; mark < condition->marks.count; mark++) {
        const HgExpr *expr = condition->marks.at[mark].expr;
        if (expr == NULL)
            continue;
        compile_term(evaluator, mark, mark);
        if (expr->uses & (HG_USES_SLOTS | HG_USES_CONTENTS))
            HG_PUSH(arena, evaluator->slot_marks, mark);
        else
            update_mark(evaluator, evaluator->default_marks, mark);
    }
    HG_EACH (atom, condition->automaton->atoms)
        intern_guard_atoms(evaluator, *atom);
    HG_EACH (state, condition->automaton->states)
        intern_guard_atoms(evaluator, state->stutter_condition);
    return evaluator;
}

/* The part of ready(c, m) that does not depend on the reliable channels. */
static bool is_ready(const HgModel *model, const HgStep *step, const HgExpr *ready)
{
    bool receives = false;
    HG_EACH (transfer, step->transfers) {
        const HgChannel *channel = &model->channels.at[transfer->channel];
        const bool named = transfer->channel == ready->message.channels.first;
        if (channel->kind == HG_LOSSY &&
            !hg_transfer_is_enabled(channel, transfer, named ? ready->message.word : (HgWord){0}))
            return false;
        receives |= named && transfer->receives.count > 0;
    }
    return receives && !hg_step_is_optional(model, step);
}

static void run_step_tests(const HgMarkEvaluator *evaluator, const HgStep *step, StepTests tests,
                           StepSummary *summary)
{
    hg_budget_charge(hg_arena_get_budget(evaluator->arena), 1 + (int64_t)tests.count / 4);
    HG_EACH (test, tests) {
        const HgOp op = test->expr->op;
        HgIndices *passed =
            op == HG_OP_READY || op == HG_OP_ENABLED ? &summary->atoms : &summary->event_marks;
        if (op == HG_OP_READY
                ? is_ready(evaluator->model, step, test->expr)
                : hg_step_satisfies(step, op == HG_OP_ENABLED ? test->expr->args.at[0] : test->expr))
            HG_PUSH(evaluator->arena, *passed, test->index);
    }
}

static void run_letter_tests(const HgMarkEvaluator *evaluator, const HgStep *step, const HgTransfer *transfer,
                             StepSummary *summary)
{
    const HgWord words[] = {transfer->receives, transfer->sends};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        HG_EACH (letter, words[i])
            if (*letter < evaluator->tests_by_letter.count &&
                (letter == words[i].at || letter[-1] != *letter))
                run_step_tests(evaluator, step, evaluator->tests_by_letter.at[*letter], summary);
}

static const StepSummary *get_step_summary(HgMarkEvaluator *evaluator, const HgStep *step)
{
    HG_EXTEND(evaluator->arena, evaluator->steps, step->id, (StepSummary){0});
    StepSummary *summary = &evaluator->steps.at[step->id];
    if (summary->known)
        return summary;
    summary->known = true;
    run_step_tests(evaluator, step, evaluator->general_tests, summary);
    run_step_tests(evaluator, step, evaluator->tests_by_rule[step->rule], summary);
    if (step->partner != HG_NONE)
        run_step_tests(evaluator, step, evaluator->tests_by_rule[step->partner], summary);
    HG_EACH (transfer, step->transfers)
        run_letter_tests(evaluator, step, transfer, summary);
    if (step->handshake != NULL)
        run_letter_tests(evaluator, step, step->handshake, summary);
    hg_indices_normalize(&summary->atoms);
    hg_indices_normalize(&summary->event_marks);
    return summary;
}

void hg_marks_begin_node(HgMarkEvaluator *evaluator, const HgValue *values, const HgPartialContents *contents)
{
    evaluator->contents = contents;
    evaluator->values = values;
    HG_EACH (atom, evaluator->possible_atoms)
        evaluator->atoms.at[*atom].truth = HG_FALSE;
    evaluator->possible_atoms.count = 0;
}

void hg_marks_add_step(HgMarkEvaluator *evaluator, const HgStep *step, HgTernary enabled,
                       HgTernary on_reliable)
{
    const StepSummary *summary = get_step_summary(evaluator, step);
    HG_EACH (index, summary->atoms) {
        Atom *atom = &evaluator->atoms.at[*index];
        const HgTernary truth = atom->expr->op == HG_OP_READY ? on_reliable : enabled;
        if (atom->truth == HG_FALSE && truth != HG_FALSE)
            HG_PUSH(evaluator->arena, evaluator->possible_atoms, *index);
        atom->truth = MAX(atom->truth, truth);
    }
}

const uint64_t *hg_marks_compute_base(HgMarkEvaluator *evaluator)
{
    memcpy(evaluator->base, evaluator->default_marks,
           hg_count_mark_words(evaluator->condition) * sizeof *evaluator->base);
    hg_budget_charge(hg_arena_get_budget(evaluator->arena),
                     (int64_t)(evaluator->slot_marks.count + evaluator->possible_atoms.count));
    HG_EACH (mark, evaluator->slot_marks)
        update_mark(evaluator, evaluator->base, *mark);
    HG_EACH (atom, evaluator->possible_atoms)
        HG_EACH (mark, evaluator->atoms.at[*atom].marks)
            update_mark(evaluator, evaluator->base, *mark);
    return evaluator->base;
}

void hg_marks_list_flipped(HgMarkEvaluator *evaluator, const HgStep *step, HgIndices *marks)
{
    const StepSummary *summary = get_step_summary(evaluator, step);
    hg_budget_charge(hg_arena_get_budget(evaluator->arena), (int64_t)summary->event_marks.count);
    HG_EACH (mark, summary->event_marks)
        if (is_mark_set(evaluator, *mark, step) != hg_bit_set_has(evaluator->base, *mark))
            HG_PUSH(evaluator->arena, *marks, *mark);
}
