#include "property/condition.h"

#include "model/expr_builder.h"
#include "util/intern.h"

typedef struct {
    HgArena *arena;
    HgCondition *condition;
    HgIntern *known; /* the marks after the automaton's own, by address */
} Compiler;

static HgIndex intern_mark(Compiler *compiler, const HgExpr *expr, bool is_may)
{
    HgCondition *condition = compiler->condition;
    const uintptr_t key[] = {(uintptr_t)expr, is_may};
    const HgIndex mark = condition->automaton->edge_mark_count + hg_intern(compiler->known, key, sizeof key);
    if (mark == condition->marks.count)
        HG_PUSH(compiler->arena, condition->marks, (HgMark){expr, is_may});
    return mark;
}

static HgClause make_junction(bool conjunctive)
{
    return (HgClause){.op = conjunctive ? HG_ACCEPT_AND : HG_ACCEPT_OR};
}

static void add_child(Compiler *compiler, HgClause *parent, HgClause child)
{
    hg_budget_charge(hg_arena_get_budget(compiler->arena), 1);
    if (child.op != parent->op) {
        HG_PUSH(compiler->arena, parent->args, child);
        return;
    }
    HG_APPEND(compiler->arena, parent->args, child.args);
}

/* A mark that depends on the configuration alone, or on the step alone, is far cheaper than a mixed one. */
static bool should_split(const HgExpr *expr)
{
    return (expr->uses & (HG_USES_ENABLED | HG_USES_CONTENTS)) ||
           ((expr->uses & HG_USES_EVENTS) && (expr->uses & HG_USES_SLOTS));
}

/* That `expr` has `value` infinitely often, or only finitely often. */
static HgClause compile_recurrence(Compiler *compiler, bool infinitely, const HgExpr *expr, bool value)
{
    if (expr->op == HG_OP_NOT)
        return compile_recurrence(compiler, infinitely, expr->args.at[0], !value);
    if (expr->op == HG_OP_CONST)
        return make_junction(((expr->value != 0) == value) == infinitely);
    if (expr->op == (value ? HG_OP_OR : HG_OP_AND) && should_split(expr)) {
        HgClause clause = make_junction(!infinitely);
        HG_EACH (arg, expr->args)
            add_child(compiler, &clause, compile_recurrence(compiler, infinitely, *arg, value));
        return clause;
    }
    const bool is_may = (expr->uses & (HG_USES_ENABLED | HG_USES_CONTENTS)) && infinitely == value;
    return (HgClause){.op = infinitely ? HG_ACCEPT_INF : HG_ACCEPT_FIN,
                      .sign = hg_sign_make(intern_mark(compiler, expr, is_may), value)};
}

static HgClause compile_hypothesis(Compiler *compiler, const HgExpr *formula, bool value)
{
    switch (formula->op) {
    case HG_OP_CONST:
        return make_junction((formula->value != 0) == value);
    case HG_OP_NOT:
        return compile_hypothesis(compiler, formula->args.at[0], !value);
    case HG_OP_ALWAYS:
        return compile_recurrence(compiler, value, formula->args.at[0]->args.at[0], true);
    case HG_OP_EVENTUALLY:
        return compile_recurrence(compiler, !value, formula->args.at[0]->args.at[0], false);
    default: {
        g_assert(formula->op == HG_OP_AND || formula->op == HG_OP_OR);
        HgClause clause = make_junction((formula->op == HG_OP_AND) == value);
        HG_EACH (arg, formula->args)
            add_child(compiler, &clause, compile_hypothesis(compiler, *arg, value));
        return clause;
    }
    }
}

static HgClause compile_acceptance(Compiler *compiler, const HgAcceptance *acceptance)
{
    const HgAutomaton *automaton = compiler->condition->automaton;
    if (acceptance->op == HG_ACCEPT_AND || acceptance->op == HG_ACCEPT_OR) {
        HgClause clause = {.op = acceptance->op};
        HG_EACH (arg, acceptance->args)
            add_child(compiler, &clause, compile_acceptance(compiler, arg));
        return clause;
    }
    if (acceptance->mark < automaton->edge_mark_count)
        return (HgClause){.op = acceptance->op, .sign = hg_sign_make(acceptance->mark, true)};
    const HgLiteral literal = automaton->letter_marks.at[acceptance->mark - automaton->edge_mark_count];
    return compile_recurrence(compiler, acceptance->op == HG_ACCEPT_INF, automaton->atoms.at[literal.atom],
                              literal.value);
}

static const HgAutomaton *build_universal_automaton(HgArena *arena)
{
    HgAutomatonState state = {.stutter_condition = hg_expr_new_const(arena, false)};
    HG_PUSH(arena, state.edges, (HgAutomatonEdge){.target = 0});
    HgAutomaton *automaton = HG_NEW(arena, HgAutomaton, 1);
    HG_PUSH(arena, automaton->states, state);
    automaton->condition.op = HG_ACCEPT_AND;
    return automaton;
}

static void number_choices(HgArena *arena, HgClause *clause, HgClauseVector *choices)
{
    size_t compound = 0;
    HG_EACH (arg, clause->args)
        compound += arg->op == HG_ACCEPT_AND;
    if (clause->op == HG_ACCEPT_OR && compound >= HG_MIN_CHOICE_WIDTH) {
        clause->choice = (HgIndex)choices->count;
        HG_PUSH(arena, *choices, clause);
    }
    HG_EACH (arg, clause->args)
        number_choices(arena, arg, choices);
}

HgClauseVector hg_number_choices(HgArena *arena, HgClause *root)
{
    HgClauseVector choices = {0};
    HG_PUSH(arena, choices, NULL);
    number_choices(arena, root, &choices);
    return choices;
}

const HgCondition *hg_condition_new(HgArena *arena, const HgQuery *query)
{
    HgCondition *condition = HG_NEW(arena, HgCondition, 1);
    Compiler compiler = {arena, condition, hg_intern_new(arena, 2 * sizeof(uintptr_t))};
    condition->automaton = query->claim == NULL ? build_universal_automaton(arena)
                                                : hg_automaton_new(arena, hg_build_not(arena, query->claim));
    for (HgIndex mark = 0; mark < condition->automaton->edge_mark_count; mark++)
        HG_PUSH(arena, condition->marks, (HgMark){NULL, false});

    condition->root = make_junction(true);
    add_child(&compiler, &condition->root, compile_acceptance(&compiler, &condition->automaton->condition));
    HG_EACH (hypothesis, query->hypotheses) {
        HG_PUSH(arena, condition->first_conjuncts, (HgIndex)condition->root.args.count);
        add_child(&compiler, &condition->root, compile_hypothesis(&compiler, hypothesis->formula, true));
    }

    condition->choices = hg_number_choices(arena, &condition->root);
    condition->observes_contents =
        query->claim != NULL && (query->claim->uses & (HG_USES_CONTENTS | HG_USES_ENABLED));
    HG_EACH (mark, condition->marks) {
        condition->observes_enabledness |=
            mark->expr != NULL && hg_expr_has_operator(mark->expr, HG_OP_ENABLED);
        condition->observes_contents |= mark->expr != NULL && (mark->expr->uses & HG_USES_CONTENTS);
    }
    condition->observes_enabledness |= condition->observes_contents;
    return condition;
}
