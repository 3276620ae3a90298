/* The properties of a program, and the states that they observe. */
#include "frontend/promela/lowering.h"
#include "model/claim.h"
#include "model/ctl.h"

static const HgExpr *make_temporal(const HgPmlLowering *self, HgOp op, const HgExpr *operand)
{
    return hg_expr_new_unary(self->arena, op, operand);
}

/* The operand of ALWAYS(EVENTUALLY e) or of EVENTUALLY(ALWAYS e), if it has no temporal operator; or NULL. */
static const HgExpr *get_limit_operand(const HgExpr *formula)
{
    if (formula->op != HG_OP_ALWAYS && formula->op != HG_OP_EVENTUALLY)
        return NULL;
    const HgExpr *inner = formula->args.at[0];
    return inner->op == (formula->op == HG_OP_ALWAYS ? HG_OP_EVENTUALLY : HG_OP_ALWAYS) &&
                   !(inner->args.at[0]->uses & HG_USES_TIME)
               ? inner->args.at[0]
               : NULL;
}

/* `operand` of `op`, ignoring the positions that are not visible. An event is visible wherever it happens. */
static const HgExpr *restrict_operand(const HgPmlLowering *self, HgOp op, const HgExpr *visible,
                                      const HgExpr *operand)
{
    if (operand->uses & HG_USES_EVENTS)
        return operand;
    return op == HG_OP_ALWAYS ? hg_pml_make_or(self, hg_pml_make_not(self, visible), operand)
                              : hg_pml_make_and(self, visible, operand);
}

static const HgExpr *restrict_formula(const HgPmlLowering *self, const HgExpr *visible, const HgExpr *formula)
{
    if (!(formula->uses & HG_USES_TIME))
        return formula;
    const HgExpr *limit_operand = get_limit_operand(formula);
    if (limit_operand != NULL) {
        const HgOp inner = formula->args.at[0]->op;
        return make_temporal(
            self, formula->op,
            make_temporal(self, inner, restrict_operand(self, inner, visible, limit_operand)));
    }
    const bool is_connective =
        formula->op == HG_OP_NOT || formula->op == HG_OP_AND || formula->op == HG_OP_OR;
    if (!is_connective && formula->op != HG_OP_ALWAYS && formula->op != HG_OP_EVENTUALLY &&
        formula->op != HG_OP_UNTIL)
        hg_parse_fail(self->context, (HgLocation){self->source, 0},
                      "a claim on a Promela model supports only the temporal operators `always`, "
                      "`eventually`, `until` and `leadsto`, since a step may be several statements");
    const HgExpr **operands = HG_NEW(self->arena, const HgExpr *, formula->args.count);
    for (uint32_t i = 0; i < formula->args.count; i++) {
        operands[i] = restrict_formula(self, visible, formula->args.at[i]);
        if (!is_connective)
            operands[i] =
                restrict_operand(self, formula->op == HG_OP_UNTIL && i == 0 ? HG_OP_ALWAYS : formula->op,
                                 visible, operands[i]);
    }
    return hg_expr_apply(self->arena, formula->op, operands, formula->args.count);
}

/* As restrict_formula(). */
static const HgCtl *restrict_ctl(const HgPmlLowering *self, const HgExpr *visible, const HgCtl *formula)
{
    if (hg_ctl_is_state(formula))
        return formula;
    if (formula->op == HG_CTL_NEXT)
        hg_parse_fail(
            self->context, (HgLocation){self->source, 0},
            "a claim on a Promela model cannot use `AX` or `EX`, since a step may be several statements");
    const HgCtl **operands = HG_NEW(self->arena, const HgCtl *, formula->operands.count);
    for (uint32_t i = 0; i < formula->operands.count; i++) {
        const HgCtl *operand = operands[i] = restrict_ctl(self, visible, formula->operands.at[i]);
        if (formula->op < HG_CTL_NEXT || hg_expr_is_const(visible, true))
            continue;
        const bool must_persist = (formula->op == HG_CTL_UNTIL) == (i == 0);
        const HgCtl guard = {.expr = must_persist ? hg_pml_make_not(self, visible) : visible,
                             .origin = operand->origin};
        const HgCtl *guarded[] = {hg_ctl_new(self->arena, guard), operand};
        operands[i] = hg_ctl_new(self->arena, (HgCtl){.op = must_persist ? HG_CTL_OR : HG_CTL_AND,
                                                      .operands = {guarded, 2},
                                                      .origin = operand->origin});
    }
    HgCtl result = *formula;
    result.operands.at = operands;
    result.expr = NULL;
    return hg_ctl_new(self->arena, result);
}

void hg_pml_adapt_property(HgPmlLowering *self, HgProperty *property)
{
    const HgExpr *visible = self->exclusive != NULL
                                ? hg_pml_make_equal(self, hg_pml_read(self, self->exclusive, NULL), 0)
                                : hg_pml_make_const(self, true);
    HG_EACH (assumption, property->assumptions)
        if (assumption->kind == HG_ASSUME_RECURRENT)
            assumption->formula = restrict_operand(self, HG_OP_EVENTUALLY, visible, assumption->formula);
        else if (assumption->formula != NULL)
            assumption->formula = restrict_formula(self, visible, assumption->formula);
        else if (self->exclusive != NULL &&
                 (assumption->kind == HG_ASSUME_WEAK || assumption->kind == HG_ASSUME_JUSTNESS))
            assumption->formula = visible; /* see build_weak_fairness() in property/fairness.c */
    if (property->kind == HG_CLAIM_TEMPORAL) {
        const HgExpr *premise = property->premise, *goal = property->goal;
        property->formula = restrict_formula(self, visible, property->formula);
        if (goal == NULL) {
            hg_property_classify_formula(self->arena, property);
            return;
        }
        property->premise =
            premise != NULL ? restrict_operand(self, HG_OP_EVENTUALLY, visible, premise) : NULL;
        property->goal = restrict_operand(self, HG_OP_EVENTUALLY, visible, goal);
    } else if (property->kind == HG_CLAIM_CTL) {
        property->ctl = restrict_ctl(self, visible, property->ctl);
        property->formula = property->ctl->expr;
    } else if (property->kind == HG_CLAIM_PROBABILITY) {
        property->formula = restrict_formula(self, visible, property->formula);
    } else if (property->formula != NULL) {
        property->formula =
            restrict_operand(self, property->kind == HG_CLAIM_ALWAYS ? HG_OP_ALWAYS : HG_OP_EVENTUALLY,
                             visible, property->formula);
    }
}

static const HgExpr *make_takes(const HgPmlLowering *self, HgSpan span)
{
    HgIndices rules = {0};
    hg_span_append(self->arena, span, &rules);
    return hg_expr_new_takes(self->arena, rules.at, rules.count);
}

/* Each infinite run is at a progress label infinitely often; or no run is at an accept label infinitely
 * often, where a deadlock repeats its last state. */
static const HgExpr *build_label_formula(HgPmlLowering *self, HgPmlLabelFlags flag)
{
    const HgExpr *is_marked = hg_pml_test_label_flags(self, flag),
                 *moves = make_takes(self, (HgSpan){0, (HgIndex)self->model->rules.count});
    if (self->exclusive != NULL)
        is_marked = hg_pml_make_and(
            self, hg_pml_make_equal(self, hg_pml_read(self, self->exclusive, NULL), 0), is_marked);
    const HgExpr *recurrence = flag == HG_PML_LABEL_PROGRESS
                                   ? hg_pml_make_or(self, is_marked, hg_pml_make_not(self, moves))
                                   : is_marked;
    const HgExpr *formula =
        make_temporal(self, HG_OP_ALWAYS, make_temporal(self, HG_OP_EVENTUALLY, recurrence));
    return flag == HG_PML_LABEL_PROGRESS ? formula : hg_pml_make_not(self, formula);
}

const HgExpr *hg_pml_find_formula(HgPmlLowering *self, const char *name)
{
    HG_EACH (formula, self->program->formulas)
        if (g_str_equal(formula->name, name))
            return hg_pml_lower_condition(self, formula->formula);
    const HgPmlLabelFlags flag = g_str_equal(name, "progress")     ? HG_PML_LABEL_PROGRESS
                                 : g_str_equal(name, "acceptance") ? HG_PML_LABEL_ACCEPT
                                                                   : 0;
    return self->program->label_flags & flag ? build_label_formula(self, flag) : NULL;
}

void hg_pml_append_property(HgParseContext *context, HgModel *model, HgProperty property)
{
    hg_budget_charge(&context->budget, (int64_t)model->properties.count);
    HG_EACH (other, model->properties)
        if (g_str_equal(other->name, property.name))
            hg_parse_fail(context, property.location, "there is already a property `%s`", property.name);
    HG_PUSH(model->arena, model->properties, property);
}

static void add_temporal_property(HgPmlLowering *self, const char *name, const HgExpr *formula,
                                  HgLocation location)
{
    HgProperty property = {.name = name,
                           .text = hg_arena_printf(self->arena, "ltl(%s)", name),
                           .kind = HG_CLAIM_TEMPORAL,
                           .formula = formula,
                           .is_initial = true,
                           .location = location};
    hg_pml_adapt_property(self, &property);
    hg_pml_append_property(self->context, self->model, property);
}

/* The claim does not end, reach an end label, or move infinitely often while it or a process is at an accept
 * label. */
static void add_claim_property(HgPmlLowering *self)
{
    const HgPmlProcess *claim = self->processes.at[self->processes.count - 1];
    const HgExpr *is_running = hg_pml_make_const(self, true);
    for (HgIndex state = 0; state < claim->states.count; state++)
        if (hg_pml_is_valid_end(claim->states.at[state].node))
            is_running = hg_pml_make_and(self, is_running,
                                         hg_pml_make_not(self, hg_pml_test_state(self, claim, state)));
    const HgExpr *is_accepting = hg_pml_test_label_flags(self, HG_PML_LABEL_ACCEPT);
    HgProperty property = {.name = self->claim->name,
                           .text = self->claim->name,
                           .kind = HG_CLAIM_ALWAYS,
                           .formula = is_running,
                           .is_initial = true,
                           .location = self->claim->location};
    if (!hg_expr_is_const(is_accepting, false)) {
        const HgExpr *accepts = hg_pml_make_and(
            self, is_accepting, make_takes(self, self->model->components.at[claim->index].rules));
        property.kind = HG_CLAIM_TEMPORAL;
        property.formula =
            hg_pml_make_and(self, make_temporal(self, HG_OP_ALWAYS, is_running),
                            make_temporal(self, HG_OP_EVENTUALLY,
                                          make_temporal(self, HG_OP_ALWAYS, hg_pml_make_not(self, accepts))));
    }
    HG_PUSH(self->arena, self->model->properties, property);
}

static void add_program_properties(HgPmlLowering *self)
{
    const HgPmlProgram *program = self->program;
    const HgLocation start = {self->source, 0};
    HG_PUSH(self->arena, self->model->properties,
            {.name = "assertions", .text = "in_range", .kind = HG_CLAIM_IN_RANGE, .location = start});
    HG_PUSH(self->arena, self->model->properties,
            {.name = "deadlock_free",
             .text = "deadlock_free",
             .kind = HG_CLAIM_DEADLOCK_FREE,
             .location = start});
    bool has_formula[2] = {false, false};
    static const char *const label_properties[] = {"progress", "acceptance"};
    HG_EACH (formula, program->formulas) {
        add_temporal_property(self, formula->name, hg_pml_lower_condition(self, formula->formula),
                              formula->location);
        for (size_t i = 0; i < G_N_ELEMENTS(label_properties); i++)
            has_formula[i] |= g_str_equal(formula->name, label_properties[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(label_properties); i++) {
        const HgExpr *formula = has_formula[i] ? NULL : hg_pml_find_formula(self, label_properties[i]);
        if (formula != NULL)
            add_temporal_property(self, label_properties[i], formula, start);
    }
}

void hg_pml_add_properties(HgPmlLowering *self)
{
    self->is_property = true;
    (self->claim != NULL ? add_claim_property : add_program_properties)(self);
    self->is_property = false;
}
