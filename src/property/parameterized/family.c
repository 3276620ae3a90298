#include "property/parameterized/family.h"

#include <inttypes.h>

bool hg_define_parse_open_range(const char *define, int64_t *from)
{
    const char *separator = strchr(define, '=');
    if (separator == NULL || !g_str_has_suffix(separator, ".."))
        return false;
    g_autofree char *number = g_strndup(separator + 1, strlen(separator) - strlen("=.."));
    return g_ascii_string_to_signed(number, 10, -INT32_MAX, INT32_MAX, from, NULL);
}

const char *const *hg_defines_close_range(HgArena *arena, const char *const *defines, int64_t value)
{
    const size_t count = g_strv_length((char **)defines);
    const char **closed = HG_NEW(arena, const char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        int64_t from;
        closed[i] =
            hg_define_parse_open_range(defines[i], &from)
                ? hg_arena_printf(arena, "%.*s=%" PRId64, (int)strcspn(defines[i], "="), defines[i], value)
                : hg_arena_strdup(arena, defines[i]);
    }
    return closed;
}

/* Whether `expr` is a literal, or a constant that is one or is overridden. */
static bool get_fixed_value(const HgFamily *family, const HgIrExpr *expr, int64_t *value)
{
    if (expr->kind == HG_IR_LITERAL)
        *value = expr->value;
    if (expr->kind != HG_IR_CONSTANT || expr->symbol == family->parameter ||
        expr->type->kind != HG_IR_TYPE_INT)
        return expr->kind == HG_IR_LITERAL;
    const HgSymbolInstance *instance = &family->model->instance->symbols[expr->symbol->id];
    *value = instance->constant.scalar->value;
    return instance->constant.is_overridden || get_fixed_value(family, expr->symbol->value, value);
}

static int64_t find_upper_bound(const HgFamily *family, const HgIrExpr *condition)
{
    int64_t bound = INT64_MAX;
    const HgIrExpr *const *args = condition->args.at;
    for (uint32_t i = 0; hg_ir_is_operator(condition, HG_OP_AND) && i < condition->args.count; i++) {
        const int64_t operand_bound = find_upper_bound(family, args[i]);
        bound = MIN(bound, operand_bound);
    }
    if ((hg_ir_is_operator(condition, HG_OP_LESS) || hg_ir_is_operator(condition, HG_OP_AT_MOST)) &&
        args[0]->kind == HG_IR_CONSTANT && args[0]->symbol == family->parameter)
        return get_fixed_value(family, args[1], &bound) ? bound - (condition->op == HG_OP_LESS) : INT64_MAX;
    return bound;
}

bool hg_family_find_last_value(const HgFamily *family, int64_t *last)
{
    *last = INT64_MAX;
    HG_EACH (symbol, family->model->ir->declarations) {
        const int64_t bound =
            (*symbol)->kind == HG_SYMBOL_ASSERTION ? find_upper_bound(family, (*symbol)->value) : INT64_MAX;
        *last = MIN(*last, bound);
    }
    return *last < INT64_MAX;
}

HgModel *hg_family_instantiate(const HgFamily *family, int64_t value, HgBudget *budget, bool *is_refused,
                               GError **error)
{
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    const HgInstanceOptions options = {.defines =
                                           hg_defines_close_range(arena, family->model->defines, value),
                                       .channels = family->channels,
                                       .budget = budget,
                                       .is_refused = is_refused};
    *is_refused = false;
    HgModel *member = hg_instantiate(family->model->ir, &options, error);
    if (member != NULL) {
        member->defines = hg_defines_close_range(member->arena, family->model->defines, value);
        member->spec = family->model->spec;
        member->lossy = family->channels.lossy;
    }
    return member;
}

typedef struct {
    const HgModel *member;
    const HgProperty *original;
    HgProperty *result;
} PropertyRequest;

static void instantiate_property(HgParseContext *context, gpointer data)
{
    PropertyRequest *request = data;
    request->result = HG_NEW(context->arena, HgProperty, 1);
    *request->result =
        hg_instantiate_property(context, request->member, request->member->instance, request->original->ir);
    request->result->name = request->original->name;
}

const HgProperty *hg_family_instantiate_property(const HgFamily *family, const HgProperty *property,
                                                 HgModel *member, GError **error)
{
    for (size_t i = 0; i < family->model->properties.count; i++)
        if (property == &family->model->properties.at[i])
            return &member->properties.at[i];
    if (property->kind == HG_CLAIM_IN_RANGE && property->ir == NULL)
        return property;
    g_assert(property->ir != NULL);
    PropertyRequest request = {member, property, NULL};
    return hg_parse_run_in(member->arena, instantiate_property, &request, error) ? request.result : NULL;
}
