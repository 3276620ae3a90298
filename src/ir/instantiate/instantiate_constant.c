/* Constants, the defines that override them, and assertions on them. */
#include "ir/instantiate/lowered_value.h"
#include "model/names.h"
#include "util/suggestion.h"

enum { MAX_LISTED_CONSTANTS = 4 };

static _Noreturn void fail_define(HgParseContext *context, const char *define, const char *reason)
{
    hg_parse_rethrow(context, g_error_new(HG_ERROR, HG_ERROR_USAGE, "-D %s: %s", define, reason));
}

static bool defines_name(const char *define, const char *name)
{
    return g_str_has_prefix(define, name) && define[strlen(name)] == '=';
}

void hg_reject_unknown_defines(HgParseContext *context, const HgIr *ir, const char *const *defines)
{
    for (; defines != NULL && *defines != NULL; defines++) {
        if (strchr(*defines, '=') == NULL)
            fail_define(context, *defines, "expected NAME=VALUE");
        const char *name = hg_arena_strndup(context->scratch, *defines, strcspn(*defines, "="));
        HgSuggestion suggestion = {.name = name};
        bool is_declared = false;
        HG_EACH (symbol, ir->declarations)
            is_declared |= (*symbol)->kind == HG_SYMBOL_CONSTANT && defines_name(*defines, (*symbol)->name);
        if (is_declared)
            continue;
        HG_EACH (symbol, ir->declarations)
            if ((*symbol)->kind == HG_SYMBOL_CONSTANT)
                hg_suggestion_offer(&suggestion, (*symbol)->name);
        fail_define(context, *defines,
                    hg_arena_printf(context->scratch, "the model has no constant `%s`%s", name,
                                    hg_suggestion_format(context->scratch, &suggestion)));
    }
}

static HgValue parse_define(const HgInstantiator *self, const char *define, const HgIrSymbol *constant)
{
    const HgIrType *type = constant->type;
    const char *text = define + strlen(constant->name) + 1;
    gint64 value = 0;
    if (!hg_ir_type_is_scalar(type))
        fail_define(self->context, define, "only an integer, a Boolean or an enumerator can be overridden");
    if (type->kind == HG_IR_TYPE_INT &&
        g_ascii_string_to_signed(text, 10, -INT32_MAX, INT32_MAX, &value, NULL))
        return (HgValue)value;
    if (type->kind == HG_IR_TYPE_BOOL && (g_str_equal(text, "true") || g_str_equal(text, "false")))
        return g_str_equal(text, "true");
    for (uint32_t i = 0; i < type->name_count; i++)
        if (g_str_equal(type->names[i], text))
            return (HgValue)i;
    const char *expected = type->kind == HG_IR_TYPE_BOOL ? "`true` or `false`"
                           : type->kind == HG_IR_TYPE_INT
                               ? hg_arena_printf(self->scratch, "an integer within ±%d", INT32_MAX)
                               : hg_ir_describe_type(self->scratch, type);
    fail_define(self->context, define,
                hg_arena_printf(self->scratch, "`%s` must be %s", constant->name, expected));
}

/* Copies a value out of the scratch arena, since queries read the constants. */
static const HgLoweredValue *persist_value(HgInstantiator *self, const HgLoweredValue *value)
{
    hg_count_terms(&self->terms, HG_TERMS_PER_NODE);
    HgLoweredValue *copy = HG_COPY(self->arena, HgLoweredValue, value, 1);
    const HgLoweredValue **items = HG_NEW(self->arena, const HgLoweredValue *, value->item_count);
    for (uint32_t i = 0; i < value->item_count; i++)
        items[i] = persist_value(self, value->items[i]);
    if (value->kind == HG_VALUE_SET && value->item_count > 0)
        copy->memberships = HG_COPY(self->arena, const HgExpr *, value->memberships, value->item_count);
    copy->items = items;
    copy->check = NULL;
    copy->type = NULL;
    copy->leaves = NULL;
    return copy;
}

void hg_instantiate_constant(HgInstantiator *self, const HgIrSymbol *symbol)
{
    HgSymbolInstance *instance = hg_get_symbol_instance(self, symbol);
    const char *define = NULL;
    for (const char *const *next = self->options->defines; next != NULL && *next != NULL; next++)
        define = defines_name(*next, symbol->name) ? *next : define;
    instance->constant.is_overridden = define != NULL;
    instance->constant.type = hg_get_unbounded_type(symbol->type);
    if (define != NULL || hg_ir_type_is_scalar(symbol->type)) {
        instance->constant.scalar = hg_make_const(
            self, define != NULL ? parse_define(self, define, symbol)
                                 : hg_evaluate_constant(self, symbol->value, &instance->constant.type));
        return;
    }
    const HgExpr *check = hg_make_const(self, true);
    const HgLoweredValue *value = hg_extract_check(self, hg_lower_value(self, symbol->value), &check);
    hg_require_constant(self, symbol->value, hg_count_tree(self, check));
    instance->constant.structured = persist_value(self, value);
}

static void list_constants(HgInstantiator *self, const HgIrExpr *expr, HgIrSymbols *listed)
{
    HG_EACH (arg, expr->args)
        list_constants(self, *arg, listed);
    if (expr->kind != HG_IR_CONSTANT || !hg_ir_type_is_scalar(expr->type) ||
        listed->count == MAX_LISTED_CONSTANTS)
        return;
    HG_EACH (symbol, *listed)
        if (*symbol == expr->symbol)
            return;
    const HgSymbolInstance *instance = hg_get_symbol_instance(self, expr->symbol);
    g_string_append_printf(self->text, "%s %s = ", listed->count == 0 ? " with" : ",", expr->symbol->name);
    hg_format_value(self->text, &instance->constant.type, (HgValue)instance->constant.scalar->value);
    HG_PUSH(self->scratch, *listed, expr->symbol);
}

void hg_check_assertion(HgInstantiator *self, const HgIrSymbol *symbol)
{
    if (hg_evaluate_scalar(self, symbol->value))
        return;
    if (self->options->is_refused != NULL)
        *self->options->is_refused = true;
    g_string_truncate(self->text, 0);
    list_constants(self, symbol->value, &(HgIrSymbols){0});
    hg_parse_fail(self->context, symbol->location, "the model needs `%s`, which is false%s", symbol->name,
                  self->text->str);
}
