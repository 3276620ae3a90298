/* A liveness property holds vacuously if the initial configurations alone make it true, if its premise is
 * unreachable, or if no run is fair. A quantified claim is vacuous if all its instances are. */
#include "model/expr_builder.h"
#include "model/names.h"
#include "verify/verification.h"

enum { MAX_LISTED_INSTANCES = 8 };

/* A formula on the control state that implies that `formula` has `value` on every run from that state. */
static const HgExpr *build_sufficient_condition(HgArena *arena, const HgExpr *formula, bool value)
{
    if ((formula->uses & ~(HG_USES_SLOTS | HG_MAY_FAULT)) == 0)
        return value ? formula : hg_build_not(arena, formula);
    if (formula->op == HG_OP_NOT)
        return build_sufficient_condition(arena, formula->args.at[0], !value);
    if (value ? formula->op == HG_OP_EVENTUALLY || formula->op == HG_OP_UNTIL : formula->op == HG_OP_ALWAYS)
        return build_sufficient_condition(arena, formula->args.at[formula->args.count - 1], value);
    if (formula->op != HG_OP_AND && formula->op != HG_OP_OR)
        return hg_expr_new_const(arena, false);
    HgExprs operands = {0};
    HG_EACH (operand, formula->args)
        HG_PUSH(arena, operands, build_sufficient_condition(arena, *operand, value));
    return hg_expr_apply(arena, (formula->op == HG_OP_AND) == value ? HG_OP_AND : HG_OP_OR, operands.at,
                         operands.count);
}

typedef struct {
    HgVerification *verification;
    const HgModel *model;
    HgValue *values; /* the initial ones; HG_ANY for a component with several initial states */
    const HgExpr *formula;
    HgArena *arena;
    bool is_inconclusive; /* some question was not settled */
} VacuityCheck;

/* Splits on the initial values of the slots that `condition` reads. */
static bool holds_in_all_initial_states(VacuityCheck *check, const HgExpr *condition, uint32_t depth)
{
    hg_budget_charge(&check->verification->limits.budget, 1 + condition->args.count);
    if (depth > HG_MAX_NESTING)
        hg_budget_stop(&check->verification->limits.budget, HG_STOP_INCONCLUSIVE);
    HgArena *arena = hg_arena_new_child(check->arena);
    condition = hg_expr_substitute(arena, condition, check->values);
    HgIndices slots = {0};
    hg_expr_list_slots(arena, condition, &slots);
    size_t index = 0;
    while (index < slots.count && check->values[slots.at[index]] != HG_ANY)
        index++;
    bool holds = true;
    if (index == slots.count) {
        holds = hg_eval_state(condition, check->values, NULL);
    } else if (condition->op == HG_OP_AND) {
        HG_EACH (conjunct, condition->args)
            holds = holds && holds_in_all_initial_states(check, *conjunct, depth + 1);
    } else {
        const HgIndex slot = slots.at[index];
        for (HgValue value = HG_ANY;
             holds && (value = hg_initial_get_next_value(check->model, slot, value)) != HG_ANY;) {
            check->values[slot] = value;
            holds = holds_in_all_initial_states(check, condition, depth + 1);
        }
        check->values[slot] = HG_ANY;
    }
    hg_arena_free(arena);
    return holds;
}

/* Sets check->formula to NULL unless the initial configurations alone make it true. */
static void evaluate_initially(gpointer data)
{
    VacuityCheck *check = data;
    check->arena = hg_arena_new(&check->verification->limits.budget);
    const HgExpr *condition = build_sufficient_condition(check->arena, check->formula, true);
    if (check->values == NULL && condition->op != HG_OP_CONST) {
        check->values = HG_NEW(check->verification->arena, HgValue, check->model->slots.count);
        for (size_t slot = 0; slot < check->model->slots.count; slot++)
            check->values[slot] =
                check->model->slots.at[slot].any_initial ? HG_ANY : check->model->slots.at[slot].initial;
        HG_EACH (component, check->model->components)
            if (component->initial.count > 1)
                check->values[component->slot] = HG_ANY;
    }
    if (!holds_in_all_initial_states(check, condition, 0))
        check->formula = NULL;
}

static bool is_true_initially(VacuityCheck *check, const HgExpr *formula)
{
    check->formula = formula;
    const bool finished =
        hg_budget_run(&check->verification->limits.budget, evaluate_initially, check) == HG_STOP_NONE;
    g_clear_pointer(&check->arena, hg_arena_free);
    check->values = finished ? check->values : NULL;
    check->is_inconclusive |= !finished;
    return finished && check->formula != NULL;
}

static bool prove_auxiliary(VacuityCheck *check, HgProperty property)
{
    const HgVerdict verdict =
        g_get_monotonic_time() < check->verification->limits.deadline
            ? hg_verification_solve_auxiliary(check->verification, property, INT64_MAX)->verdict
            : HG_UNKNOWN;
    check->is_inconclusive |= verdict == HG_UNKNOWN;
    return verdict == HG_HOLDS;
}

static bool is_unreachable(VacuityCheck *check, const HgExpr *premise)
{
    HgArena *arena = check->verification->arena;
    const HgExpr *negation = hg_build_not(arena, premise);
    if ((premise->uses & (HG_USES_EVENTS | HG_USES_ENABLED)) == 0)
        return prove_auxiliary(check, (HgProperty){.kind = HG_CLAIM_ALWAYS, .formula = negation});
    return prove_auxiliary(check, (HgProperty){.kind = HG_CLAIM_TEMPORAL,
                                               .formula = hg_expr_new_unary(arena, HG_OP_ALWAYS, negation)});
}

/* The premise of an implication with a temporal conclusion, or NULL. `a => b => c` has become `!a || !b ||
 * c`. */
static const HgExpr *find_premise(HgArena *arena, const HgExpr *formula)
{
    if (formula->op != HG_OP_OR || (formula->uses & HG_USES_TIME) == 0)
        return NULL;
    HgExprs conjuncts = {0};
    HG_EACH (operand, formula->args)
        if (((*operand)->uses & HG_USES_TIME) == 0 &&
            (operand == formula->args.at || (*operand)->op == HG_OP_NOT))
            HG_PUSH(arena, conjuncts, hg_build_not(arena, *operand));
    return conjuncts.count > 0 ? hg_build_conjunction(arena, conjuncts) : NULL;
}

typedef struct {
    const HgExpr *formula, *premise; /* `premise` may be NULL */
    bool is_under_always;
} ClaimInstance;
typedef HG_VECTOR(ClaimInstance) ClaimInstances;

/* Unrolling turned `forall` into AND, and `exists` into OR. An instance that folded to true is left out. */
static void list_instances(HgArena *arena, const HgExpr *formula, bool is_under_always,
                           ClaimInstances *instances)
{
    const HgExpr *premise = find_premise(arena, formula);
    const bool is_exists = formula->op == HG_OP_OR && premise == NULL && !is_under_always;
    if ((formula->uses & HG_USES_TIME) != 0 &&
        (formula->op == HG_OP_AND || formula->op == HG_OP_ALWAYS || is_exists)) {
        HG_EACH (operand, formula->args)
            list_instances(arena, *operand, is_under_always || formula->op == HG_OP_ALWAYS, instances);
    } else if (!hg_expr_is_const(formula, true)) {
        HG_PUSH(arena, *instances, {formula, premise, is_under_always});
    }
}

/* Appends the first atom of `expr`, such as "Client[2]@waiting", which identifies an instance. */
static void format_first_atom(GString *out, const HgModel *model, const HgExpr *expr)
{
    const bool compares_slot =
        expr->op == HG_OP_EQUAL && expr->args.at[0]->op == HG_OP_SLOT && expr->args.at[1]->op == HG_OP_CONST;
    if (compares_slot) {
        const HgIndex index = expr->args.at[0]->slot;
        const HgSlot *slot = &model->slots.at[index];
        const bool is_state = hg_slot_is_state(model, index);
        g_string_append(out, is_state ? model->components.at[slot->owner].name : slot->name);
        hg_format_value(g_string_append(out, is_state ? "@" : " == "), &slot->type,
                        (HgValue)expr->args.at[1]->value);
    } else if (expr->op == HG_OP_SLOT || expr->op == HG_OP_ELEMENT) {
        g_string_append(out, model->slots.at[expr->op == HG_OP_SLOT ? expr->slot : expr->slots.first].name);
    } else if (expr->op == HG_OP_TAKES && expr->rules.count > 0) {
        hg_format_rule(out, model, expr->rules.at[0]);
    } else if (expr->op == HG_OP_SENT || expr->op == HG_OP_RECEIVED) {
        g_string_append_printf(out, "%s(%s%s", expr->op == HG_OP_SENT ? "sent" : "received",
                               model->channels.at[expr->message.channels.first].name,
                               expr->message.word.count > 0 ? ", " : "");
        hg_format_word(out, model, expr->message.word);
        g_string_append_c(out, ')');
    } else {
        const size_t length = out->len;
        HG_EACH (operand, expr->args)
            if (out->len == length)
                format_first_atom(out, model, *operand);
    }
}

/* Whether every instance of the claim is vacuous. If only some are, a remark lists them. */
static bool check_instances(VacuityCheck *check, HgResult *result)
{
    const HgQuery *query = result->query;
    ClaimInstances instances = {0};
    if (query->premise != NULL)
        HG_PUSH(result->arena, instances, {query->claim, query->premise, true});
    else
        list_instances(result->arena, query->property->formula, false, &instances);
    size_t vacuous_count = 0;
    GString *list = hg_arena_new_string(result->arena);
    HG_EACH (instance, instances) {
        const bool is_vacuous =
            instance->is_under_always
                ? instance->premise != NULL && is_unreachable(check, instance->premise)
                : !query->property->is_initial && is_true_initially(check, instance->formula);
        if (is_vacuous && ++vacuous_count <= MAX_LISTED_INSTANCES) {
            g_string_append_printf(list, "%s#%td, on ", vacuous_count > 1 ? "; " : "",
                                   instance - instances.at + 1);
            format_first_atom(list, query->model,
                              instance->premise != NULL ? instance->premise : instance->formula);
        }
    }
    if (vacuous_count > 0 && vacuous_count < instances.count)
        hg_result_add_remark(result, hg_arena_printf(result->arena, "vacuous in %zu of %zu instances: %s%s",
                                                     vacuous_count, instances.count, list->str,
                                                     vacuous_count > MAX_LISTED_INSTANCES ? "; ..." : ""));
    return vacuous_count == instances.count && !(instances.count == 0 && query->property->is_initial);
}

static HgVacuityKind classify_vacuity(VacuityCheck *check, HgResult *result)
{
    const HgQuery *query = result->query;
    if (query->claim != NULL && !query->property->is_initial && is_true_initially(check, query->claim))
        return HG_VACUITY_INITIAL;
    /* The formula of an imported net describes the bad runs, so the claim is that no run is fair. */
    const bool describes_bad_runs =
        query->model->counter_count > 0 && query->model->instance == NULL && query->claim == NULL;
    if (query->property->formula != NULL && check_instances(check, result))
        return HG_VACUITY_PREMISE;
    HgProperty no_fair_run = {.kind = HG_CLAIM_TEMPORAL, .formula = hg_expr_new_const(result->arena, false)};
    no_fair_run.assumptions = query->property->assumptions;
    return !query->always_feasible && !describes_bad_runs && prove_auxiliary(check, no_fair_run)
               ? HG_VACUITY_NO_FAIR_RUN
               : HG_VACUITY_NONE;
}

void hg_verification_check_vacuity(HgVerification *verification, HgResult *result)
{
    static const char *const reasons[] = {
        [HG_VACUITY_INITIAL] = "the initial configurations alone make it true; write `always (...)` to claim "
                               "it of every configuration, or `initially ...` if this is intended",
        [HG_VACUITY_PREMISE] = "its premise is never reached",
        [HG_VACUITY_NO_FAIR_RUN] = "no run is fair under these assumptions"};
    HG_ASSERT(result->verdict == HG_HOLDS && result->query->kind >= HG_QUERY_FAIR_RUN);
    const int64_t now = g_get_monotonic_time();
    /* With `expect vacuous`, vacuity is what was asked, and it may use the whole timeout. */
    if (result->query->property->expected != HG_VACUOUS)
        verification->limits.deadline =
            MIN(verification->limits.deadline,
                now + MAX((int64_t)1000 * HG_TUNED(&verification->limits.budget, vacuity_min_ms),
                          (now - verification->start_time) / 2));
    VacuityCheck check = {.verification = verification, .model = result->query->model};
    result->vacuity_kind = classify_vacuity(&check, result);
    result->vacuity = reasons[result->vacuity_kind];
    if (result->vacuity == NULL && check.is_inconclusive)
        hg_result_add_remark(result, "whether it holds only vacuously was not settled");
}
