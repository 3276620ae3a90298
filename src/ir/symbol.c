/* The symbol table and the list of declarations. */
#include "ir/builder.h"
#include "util/debug.h"
#include "util/hash.h"

typedef struct {
    HgNamespace space;
    uint32_t probe; /* distinguishes names whose hashes are equal */
    uint64_t hash;
} SymbolKey;

void hg_count_terms(HgTermCounter *counter, uint64_t count)
{
    hg_budget_charge(&counter->context->budget, 1);
    counter->count += MIN(count, HG_MAX_TERMS + 1);
    if (counter->count > HG_MAX_TERMS)
        hg_parse_fail(counter->context, counter->location,
                      "the model is too large: its expansion exceeds the limit of %d terms here",
                      HG_MAX_TERMS);
}

HgIrBuilder hg_ir_begin(HgParseContext *context, HgArena *arena, const HgSource *source)
{
    const HgIr ir = {.arena = arena,
                     .source = source,
                     .symbol_keys = hg_intern_new(arena, sizeof(SymbolKey)),
                     .next_namespace = HG_NAMESPACE_FIRST_LOCAL};
    return (HgIrBuilder){context, HG_COPY(arena, HgIr, &ir, 1), {context, 0, {source, 0}}, false};
}

HgIrBuilder hg_ir_begin_query(HgParseContext *context, const HgIr *ir)
{
    HgIr *copy = HG_COPY(context->scratch, HgIr, ir, 1);
    copy->arena = context->arena;
    return (HgIrBuilder){context, copy, {context, 0, {ir->source, 0}}, false};
}

const HgIr *hg_ir_finish(HgIrBuilder *builder)
{
    builder->ir->term_count = builder->terms.count;
    return builder->ir;
}

/* Sets `key` to the key that the name has, or would get. */
static const HgIrSymbol *probe_symbols(const HgIr *ir, HgNamespace space, const char *name, size_t length,
                                       SymbolKey *key)
{
    for (*key = (SymbolKey){.space = space, .hash = XXH3_64bits(name, length)};; key->probe++) {
        const HgIndex id = hg_intern_find(ir->symbol_keys, key, sizeof *key);
        if (id == HG_NONE)
            return NULL;
        const HgIrSymbol *symbol = ir->symbols.at[id];
        if (strncmp(symbol->name, name, length) == 0 && symbol->name[length] == '\0')
            return symbol;
    }
}

const HgIrSymbol *hg_ir_find_symbol(const HgIr *ir, HgNamespace space, const char *name, size_t length)
{
    SymbolKey key;
    return probe_symbols(ir, space, name, length, &key);
}

static HgIrSymbol *allocate_symbol(HgIrBuilder *builder, HgIrSymbolKind kind, const char *name, size_t length,
                                   HgLocation location)
{
    hg_count_terms(&builder->terms, HG_TERMS_PER_NAME);
    HgIrSymbol *symbol = HG_NEW(builder->ir->arena, HgIrSymbol, 1);
    symbol->kind = kind;
    symbol->name = hg_arena_strndup(builder->ir->arena, name, length);
    symbol->location = location;
    return symbol;
}

HgIrSymbol *hg_ir_declare(HgIrBuilder *builder, HgNamespace space, HgIrSymbolKind kind, const char *name,
                          size_t length, HgLocation location)
{
    HgIr *ir = builder->ir;
    SymbolKey key;
    const HgIrSymbol *existing = probe_symbols(ir, space, name, length, &key);
    HG_ASSERT(existing == NULL);
    builder->terms.location = location;
    HgIrSymbol *symbol = allocate_symbol(builder, kind, name, length, location);
    symbol->space = space;
    symbol->id = hg_intern(ir->symbol_keys, &key, sizeof key);
    HG_PUSH(ir->arena, ir->symbols, symbol);
    if (kind == HG_SYMBOL_COMPONENT) {
        symbol->component = HG_NEW(ir->arena, HgIrComponent, 1);
        symbol->component->state_namespace = ir->next_namespace++;
        symbol->component->member_namespace = ir->next_namespace++;
        symbol->component->action_namespace = ir->next_namespace++;
    }
    return symbol;
}

void hg_ir_append_declaration(HgIrBuilder *builder, const HgIrSymbol *symbol)
{
    HG_PUSH(builder->ir->arena, builder->ir->declarations, symbol);
}

void hg_ir_append_assertion(HgIrBuilder *builder, const HgIrExpr *condition, const char *text)
{
    hg_ir_require_type(builder, condition, &hg_ir_bool);
    hg_ir_forbid_uses(builder, condition, HG_USES_ANY_STATE, "a condition on constants");
    HgIrSymbol *symbol =
        allocate_symbol(builder, HG_SYMBOL_ASSERTION, text, strlen(text), condition->location);
    symbol->id = HG_NONE;
    symbol->value = condition;
    hg_ir_append_declaration(builder, symbol);
}

HgIndex hg_ir_intern_state(HgIrBuilder *builder, HgIrComponent *component, const char *name, size_t length,
                           HgLocation location)
{
    const HgIrSymbol *existing = hg_ir_find_symbol(builder->ir, component->state_namespace, name, length);
    if (existing != NULL) {
        hg_count_terms(&builder->terms, HG_TERMS_PER_NAME);
        return (HgIndex)existing->ordinal;
    }
    HgIrSymbol *state =
        hg_ir_declare(builder, component->state_namespace, HG_SYMBOL_STATE, name, length, location);
    state->ordinal = (HgValue)component->states.count;
    HG_PUSH(builder->ir->arena, component->states, state);
    return (HgIndex)state->ordinal;
}

HgIrSymbol *hg_ir_new_binder(HgIrBuilder *builder, const char *name, size_t length, HgLocation location,
                             const HgIrType *type)
{
    HgIrSymbol *binder = allocate_symbol(builder, HG_SYMBOL_BINDER, name, length, location);
    binder->id = builder->ir->binder_count++;
    binder->type = type;
    return binder;
}

const char *hg_ir_describe_symbol_kind(HgIrSymbolKind kind)
{
    static const char *const descriptions[] = {
        [HG_SYMBOL_CONSTANT] = "a constant",
        [HG_SYMBOL_ENUMERATOR] = "a constant",
        [HG_SYMBOL_VARIABLE] = "a variable",
        [HG_SYMBOL_DEFINITION] = "a definition",
        [HG_SYMBOL_ACTION] = "a named action",
        [HG_SYMBOL_BINDER] = "a bound name",
        [HG_SYMBOL_TYPE] = "a type",
        [HG_SYMBOL_CHANNEL] = "a channel",
        [HG_SYMBOL_COMPONENT] = "a component",
        [HG_SYMBOL_MESSAGE] = "a message",
        [HG_SYMBOL_STATE] = "a state",
        [HG_SYMBOL_LABEL] = "a label",
        [HG_SYMBOL_ASSUMPTIONS] = "a set of assumptions",
        [HG_SYMBOL_PROPERTY] = "a property",
        [HG_SYMBOL_ASSERTION] = "an assertion",
    };
    return descriptions[kind];
}
