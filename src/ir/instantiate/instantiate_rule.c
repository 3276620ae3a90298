/* One rule of the IR becomes a rule of the model for each source state and each value of its binders,
 * those of `random` actions included. A wildcard of a sparse message is bound to temporaries instead, for
 * hg_model_resolve_alphabet(). */
#include "ir/instantiate/lowered_value.h"

typedef struct {
    HgInstantiator *instantiator;
    const HgIrRule *rule;
    uint32_t number;
    HgIndex instance;
    uint32_t open_count;
    HgActionEmitter emitter;
} RuleBuilder;

static _Noreturn void fail_rule_limit(const HgInstantiator *self, const HgIrRule *rule)
{
    hg_parse_fail(self->context, rule->location,
                  "with this rule, the model exceeds the limit of %d rule instances", HG_MAX_RULES);
}

/* The type of the field that a wildcard binds, if its message is sparse; otherwise NULL. */
static const HgValueType *get_open_type(const HgInstantiator *self, const HgIrSymbol *binder)
{
    const HgIrSymbol *message = binder->binder.message;
    if (message == NULL)
        return NULL;
    const HgValueType *payload =
        self->model->messages.at[hg_get_symbol_instance(self, message)->message].payload;
    return payload != NULL ? payload->fields.at[binder->binder.field].type : NULL;
}

static void bind_open_wildcards(RuleBuilder *builder)
{
    HgInstantiator *self = builder->instantiator;
    builder->open_count = 0;
    HG_EACH (binder, builder->rule->wildcards) {
        const HgValueType *type = get_open_type(self, *binder);
        if (type == NULL)
            continue;
        const HgExpr **leaves = HG_NEW(self->scratch, const HgExpr *, type->leaf_count);
        for (uint32_t i = 0; i < type->leaf_count; i++)
            leaves[i] = hg_expr_new_temporary(self->arena, builder->open_count++, type->leaves[i].low,
                                              type->leaves[i].high);
        hg_bind_value(self, *binder,
                      type->kind == HG_VALUE_SCALAR
                          ? (HgBoundValue){.scalar = leaves[0]}
                          : (HgBoundValue){.structured = hg_decode_leaves(self, type, leaves)});
    }
}

static HgBinding describe_binding(HgInstantiator *self, const HgIrSymbol *binder)
{
    const HgBoundValue *bound = &self->bound.at[binder->id];
    const bool is_inferred = binder->binder.set != NULL && !hg_type_is_evaluable(binder->type);
    HgBinding binding = {.name = binder->name, .structure = get_open_type(self, binder)};
    if (binding.structure != NULL) {
        binding.first_temporary =
            (bound->scalar != NULL ? bound->scalar : bound->structured->leaves[0])->temporary;
    } else if (bound->scalar != NULL) {
        binding.type =
            is_inferred ? hg_get_unbounded_type(binder->type) : hg_evaluate_range(self, binder->type);
        binding.value = (HgValue)bound->scalar->value;
    } else if (is_inferred) {
        hg_parse_fail(
            self->context, binder->binder.set->location,
            "a rule's `for` or `random` needs a set whose elements have a declared type, but they are %s",
            hg_ir_describe_type(self->scratch, binder->type));
    } else {
        binding.structure = hg_evaluate_type(self, binder->type);
        const HgExpr **exprs = HG_NEW(self->scratch, const HgExpr *, binding.structure->leaf_count);
        HgValue *leaves = HG_NEW(self->arena, HgValue, binding.structure->leaf_count);
        hg_encode_value(self, bound->structured, binding.structure, binder->location, exprs);
        for (uint32_t i = 0; i < binding.structure->leaf_count; i++)
            leaves[i] = (HgValue)exprs[i]->low;
        binding.leaves = leaves;
    }
    return binding;
}

static HgRandomDraw create_draw(HgInstantiator *self, const HgIrSymbol *binder)
{
    const HgBinderRange range = hg_evaluate_binder_range(self, binder);
    if (binder->binder.set != NULL) {
        bool is_constant = range.set->check == NULL || hg_expr_is_const(range.set->check, true);
        for (uint64_t i = 0; i < range.count; i++)
            is_constant &= hg_expr_is_const(range.set->memberships[i], true);
        if (!is_constant)
            hg_parse_fail(
                self->context, binder->binder.set->location,
                "`random` needs a type or a constant set, but this set depends on the state or faults");
    }
    if (range.count == 0)
        hg_parse_fail(self->context, binder->location, "`random` has no value to pick for `%s`",
                      binder->name);
    return (HgRandomDraw){.range = range};
}

void hg_bind_random_value(HgActionEmitter *emitter, const HgIrSymbol *binder)
{
    HgInstantiator *self = emitter->instantiator;
    if (emitter->used_draw_count == emitter->draws.count)
        HG_PUSH(self->scratch, emitter->draws, create_draw(self, binder));
    HgRandomDraw *draw = &emitter->draws.at[emitter->used_draw_count++];
    hg_bind_nth_value(self, &draw->range, draw->selected);
    draw->binding = describe_binding(self, binder);
    draw->binding.is_random = true;
}

/* Returns false after the last outcome, and leaves the stack empty. */
static bool advance_outcome(HgActionEmitter *emitter)
{
    for (; emitter->draws.count > 0; emitter->draws.count--) {
        HgRandomDraw *last = &emitter->draws.at[emitter->draws.count - 1];
        if (++last->selected < last->range.count)
            return true;
    }
    return false;
}

/* A name that is bound again, as in a loop, gets a number: x, x#2, x#3. */
static void record_outcome(const HgActionEmitter *emitter, HgRule *rule)
{
    HgInstantiator *self = emitter->instantiator;
    uint64_t denominator = 1;
    HG_EACH (draw, emitter->draws) {
        hg_count_terms(&self->terms, rule->bindings.count / 8);
        HgBinding binding = draw->binding;
        uint32_t repetition = 1;
        for (const HgRandomDraw *earlier = emitter->draws.at; earlier < draw; earlier++)
            repetition += g_str_equal(earlier->binding.name, binding.name);
        if (repetition > 1)
            binding.name = hg_arena_printf(self->arena, "%s#%u", binding.name, repetition);
        rule->bindings.at[rule->bindings.count++] = binding;
        if (!g_uint64_checked_mul(&denominator, denominator, draw->range.count))
            hg_parse_fail(self->context, rule->location,
                          "an outcome of this rule has a probability below the limit of 2^-64");
        rule->outcome_denominator = denominator;
    }
}

/* `binders` and `wildcards` are those of the rule that have a value. */
static void append_rules(const RuleBuilder *builder, const HgExpr *guard, HgIrSymbols binders,
                         HgIrSymbols wildcards)
{
    HgInstantiator *self = builder->instantiator;
    HgModel *model = self->open_model;
    const HgIrRule *source = builder->rule;
    const size_t action_count = builder->emitter.actions.count;
    const size_t binding_count = binders.count + wildcards.count + builder->emitter.draws.count;
    HgRule rule = {
        .component = (HgIndex)model->components.count - 1,
        .number = builder->number,
        .instance = builder->instance,
        .label = source->label != NULL ? source->label->name : NULL,
        .target = (HgValue)source->target,
        .guard = guard,
        .actions = {HG_COPY(self->arena, HgAction, builder->emitter.actions.at, action_count), action_count},
        .bindings = {HG_NEW(self->arena, HgBinding, binding_count)},
        .open_count = wildcards.count > 0 ? builder->open_count : 0,
        .is_optional = source->is_optional,
        .location = source->location,
    };
    hg_count_terms(&self->terms, binding_count);
    HG_EACH (binder, binders)
        rule.bindings.at[rule.bindings.count++] = describe_binding(self, *binder);
    HG_EACH (binder, wildcards)
        rule.bindings.at[rule.bindings.count++] = describe_binding(self, *binder);
    record_outcome(&builder->emitter, &rule);
    HG_EACH (state, source->sources) {
        if (model->rules.count == HG_MAX_RULES)
            fail_rule_limit(self, source);
        rule.source = (HgValue)*state;
        HG_PUSH(self->arena, model->rules, rule);
    }
}

static void instantiate_case(RuleBuilder *builder)
{
    HgInstantiator *self = builder->instantiator;
    HgActionEmitter *emitter = &builder->emitter;
    uint64_t start_count = self->terms.count;
    const HgExpr *guard = hg_lower_scalar(self, builder->rule->guard);
    if (emitter->membership->op != HG_OP_CONST)
        guard = hg_make_and(self, hg_count_tree(self, emitter->membership), guard);
    if (hg_expr_is_const(guard, false))
        return;
    emitter->guard = guard->uses & HG_MAY_FAULT ? builder->rule->guard : NULL;
    const uint64_t guard_term_count = self->terms.count - start_count;
    for (;; start_count = self->terms.count, hg_count_terms(&self->terms, guard_term_count)) {
        emitter->actions.count = emitter->used_draw_count = 0;
        emitter->temporary_count = builder->open_count;
        hg_lower_statements(emitter, &builder->rule->statements);
        hg_count_terms(&self->terms, (self->terms.count - start_count) * (builder->rule->sources.count - 1));
        append_rules(builder, guard, builder->rule->binders, builder->rule->wildcards);
        if (!advance_outcome(emitter))
            return;
    }
}

static void enumerate_wildcards(RuleBuilder *builder, size_t index)
{
    HgInstantiator *self = builder->instantiator;
    const HgIrSymbols *wildcards = &builder->rule->wildcards;
    while (index < wildcards->count && get_open_type(self, wildcards->at[index]) != NULL)
        index++;
    if (index == wildcards->count) {
        instantiate_case(builder);
        return;
    }
    const HgBinderRange range = hg_evaluate_binder_range(self, wildcards->at[index]);
    for (uint64_t i = 0; i < range.count; i++) {
        hg_bind_nth_value(self, &range, i);
        enumerate_wildcards(builder, index + 1);
    }
}

static void instantiate_task(RuleBuilder *builder, const HgExpr *membership)
{
    HgInstantiator *self = builder->instantiator;
    builder->instance = (HgIndex)self->model->rules.count;
    builder->emitter.membership = membership;
    enumerate_wildcards(builder, 0);
    if (self->model->rules.count > builder->instance)
        return;
    /* It is never enabled, but it is still a task. */
    builder->emitter.actions.count = 0;
    append_rules(builder, hg_make_const(self, false), builder->rule->binders, builder->rule->wildcards);
}

/* An instance that is never enabled, and whose guard raises the faults of `membership`. Only the first
 * `binder_count` binders have a value. */
static void append_check_instance(RuleBuilder *builder, size_t binder_count, const HgExpr *membership)
{
    HgInstantiator *self = builder->instantiator;
    builder->instance = (HgIndex)self->model->rules.count;
    builder->emitter.actions.count = 0;
    append_rules(builder, hg_make_and(self, hg_count_tree(self, membership), hg_make_const(self, false)),
                 (HgIrSymbols){.at = builder->rule->binders.at, .count = binder_count}, (HgIrSymbols){0});
}

/* `membership` is the condition that the binders before `index` are in their sets. */
static void enumerate_tasks(RuleBuilder *builder, size_t index, const HgExpr *membership)
{
    HgInstantiator *self = builder->instantiator;
    if (index == builder->rule->binders.count) {
        instantiate_task(builder, membership);
        return;
    }
    const HgBinderRange range = hg_evaluate_binder_range(self, builder->rule->binders.at[index]);
    const HgExpr *check = range.set != NULL ? range.set->check : NULL;
    const size_t rule_count = self->model->rules.count;
    membership = hg_make_and(self, membership, check);
    for (uint64_t i = 0; i < range.count; i++) {
        const HgExpr *is_member = hg_bind_nth_value(self, &range, i);
        enumerate_tasks(builder, index + 1,
                        is_member->op == HG_OP_CONST ? membership : hg_make_and(self, membership, is_member));
    }
    if (check != NULL && self->model->rules.count == rule_count)
        append_check_instance(builder, index, membership);
}

void hg_instantiate_rules(HgInstantiator *self, const HgIrComponent *component)
{
    RuleBuilder builder = {.instantiator = self, .emitter.instantiator = self};
    HG_EACH (rule, component->rules) {
        builder.rule = rule;
        builder.number++;
        self->terms.location = rule->location;
        hg_count_terms(&self->terms, 1);
        bind_open_wildcards(&builder);
        enumerate_tasks(&builder, 0, hg_make_const(self, true));
    }
    HG_RELEASE(self->scratch, builder.emitter.actions);
}

/* A lower bound. */
static uint64_t count_binder_values(HgInstantiator *self, const HgIrSymbol *binder)
{
    if (binder->binder.set != NULL || (binder->type->uses & HG_USES_BINDERS))
        return 0;
    if (!hg_ir_type_is_scalar(binder->type))
        return MIN(hg_evaluate_type(self, binder->type)->cardinality, UINT32_MAX);
    const HgType type = hg_evaluate_range(self, binder->type);
    return hg_type_get_size(&type);
}

void hg_precheck_rule_count(HgInstantiator *self, const HgIrComponent *component, uint32_t member_count)
{
    uint64_t total = self->model->rules.count;
    HG_EACH (rule, component->rules) {
        uint64_t count = MIN(member_count * rule->sources.count, HG_MAX_RULES + 1);
        for (size_t i = 0; i < rule->binders.count && count > 0; i++)
            count = MIN(count * count_binder_values(self, rule->binders.at[i]), HG_MAX_RULES + 1);
        total += count;
        if (total > HG_MAX_RULES)
            fail_rule_limit(self, rule);
    }
}
