/* Fills the tables of a model from the declarations of the IR, in their order. Stored runs and certificates
 * depend on the resulting numbers of slots, channels, letters and rules. */
#include "ir/instantiate/instantiator.h"
#include "model/alphabet.h"
#include "model/names.h"

enum { MAX_DENSE_LETTERS = 1024 }; /* of one message */

static const char SLOTS[] = "components and variables";

HgInstantiator hg_instantiator_create(HgParseContext *context, const HgModel *model,
                                      const HgInstance *instance, HgLocation location)
{
    return (HgInstantiator){.context = context,
                            .arena = context->arena,
                            .scratch = context->scratch,
                            .model = model,
                            .instance = instance,
                            .terms = {context, 0, location},
                            .const_cache = HG_NEW(context->scratch, const HgExpr *, HG_CONST_CACHE_SIZE),
                            .cache_keys = hg_intern_new(context->scratch, sizeof(gconstpointer)),
                            .text = hg_arena_new_string(context->scratch)};
}

static HgArray evaluate_array(HgInstantiator *self, const HgIrSymbol *symbol, size_t first)
{
    HgType *dimensions = HG_NEW(self->arena, HgType, symbol->dimensions.count);
    self->terms.location = symbol->location;
    for (size_t i = 0; i < symbol->dimensions.count; i++)
        dimensions[i] = hg_evaluate_nonempty_range(self, symbol->dimensions.at[i]);
    return (HgArray){
        .first = (HgIndex)first, .rank = (uint32_t)symbol->dimensions.count, .dimensions = dimensions};
}

/* `entries` is the plural of what the table holds. */
static void check_table_limit(const HgInstantiator *self, const HgIrSymbol *symbol, uint64_t count,
                              uint32_t limit, const char *entries)
{
    if (count > limit)
        hg_parse_fail(self->context, symbol->location, "with `%s`, the model exceeds the limit of %u %s",
                      symbol->name, limit, entries);
}

static void begin_segment(HgInstantiator *self, HgTableKind table, size_t first, const HgIrSymbol *symbol)
{
    HG_PUSH(self->arena, self->open_instance->segments[table], {(HgIndex)first, symbol});
}

/* "Owner.name[1][red]". `owner` may be NULL. */
static const char *format_member_name(HgInstantiator *self, const char *owner, const char *name,
                                      const HgArray *array, uint32_t offset)
{
    if (owner == NULL && array->rank == 0)
        return name;
    GString *text = g_string_truncate(self->text, 0);
    if (owner != NULL)
        g_string_append_c(g_string_append(text, owner), '.');
    g_string_append(text, name);
    for (uint32_t i = 0; i < array->rank; i++) {
        hg_format_value(g_string_append_c(text, '['), &array->dimensions[i],
                        hg_array_get_index(array, offset, i));
        g_string_append_c(text, ']');
    }
    hg_count_terms(&self->terms, HG_TERMS_PER_NAME + text->len / 32);
    return hg_arena_strndup(self->arena, text->str, text->len);
}

/* `owner` is HG_NONE for a shared variable. */
static void instantiate_variable(HgInstantiator *self, const HgIrSymbol *symbol, HgIndex owner)
{
    HgModel *model = self->open_model;
    const HgIrExpr *initial = symbol->variable.initial;
    HgArray array = evaluate_array(self, symbol, model->slots.count);
    const HgValueType *type = array.element = hg_evaluate_type(self, symbol->type);
    const uint32_t count = hg_array_count_members(&array, 0);
    check_table_limit(self, symbol, array.first + (uint64_t)count * type->leaf_count, HG_MAX_SLOTS, SLOTS);
    HG_PUSH(self->arena, hg_get_symbol_instance(self, symbol)->copies, array);
    begin_segment(self, HG_TABLE_SLOTS, array.first, symbol);

    HgSlot slot = {.type = type->scalar,
                   .owner = owner,
                   .ghost = symbol->variable.is_ghost,
                   .location = symbol->location};
    const bool is_single_slot = type->kind == HG_VALUE_SCALAR && initial != NULL;
    const HgValue *leaves =
        initial != NULL && !is_single_slot ? hg_evaluate_leaves(self, initial, type) : NULL;
    if (is_single_slot)
        slot.initial = hg_evaluate_constant(self, initial, &slot.type);
    const char *owner_name = owner == HG_NONE ? NULL : model->components.at[owner].name;
    for (uint32_t i = 0; i < count; i++) {
        slot.name = format_member_name(self, owner_name, symbol->name, &array, i);
        if (is_single_slot) {
            HG_PUSH(self->arena, model->slots, slot);
        } else {
            hg_count_terms(&self->terms, type->leaf_count * (HG_TERMS_PER_NAME + strlen(slot.name) / 32));
            hg_model_add_variable(model, slot, type, leaves);
        }
    }
}

static void instantiate_sparse_message(HgInstantiator *self, const HgIrSymbol *symbol)
{
    const HgValueType *fields[HG_MAX_FIELDS];
    uint64_t leaf_count = 0;
    for (size_t i = 0; i < symbol->dimensions.count; i++) {
        fields[i] = hg_evaluate_type(self, symbol->dimensions.at[i]);
        leaf_count += fields[i]->leaf_count;
    }
    hg_parse_check_limit(self->context, symbol->location, leaf_count, HG_MAX_LEAVES, "scalars in a message");
    hg_model_add_sparse_message(self->open_model, symbol->name, fields, symbol->dimensions.count,
                                symbol->location);
}

/* A message with scalar fields has a letter for each combination, if these are few. In a model that version
 * 0.1.0 could read it has them whenever they fit, since stored runs and certificates have their numbers. */
static void instantiate_message(HgInstantiator *self, const HgIrSymbol *symbol)
{
    HgModel *model = self->open_model;
    HgSymbolInstance *instance = hg_get_symbol_instance(self, symbol);
    instance->message = (HgIndex)model->messages.count;
    begin_segment(self, HG_TABLE_MESSAGES, instance->message, symbol);
    bool is_sparse = false;
    HG_EACH (field, symbol->dimensions)
        is_sparse |= !hg_ir_type_is_scalar(*field);
    if (!is_sparse)
        instance->array = evaluate_array(self, symbol, model->letter_count);
    const uint64_t letter_count = (uint64_t)model->letter_count + hg_array_count_members(&instance->array, 0);
    const bool is_large = letter_count - model->letter_count > MAX_DENSE_LETTERS;
    is_sparse |=
        is_large && (self->instance->ir->has_structured_types || self->options->prefers_sparse_messages);
    if (is_sparse || (letter_count > HG_MAX_LETTERS && symbol->dimensions.count > 0)) {
        instantiate_sparse_message(self, symbol);
        return;
    }
    if (is_large && self->options->has_large_message != NULL)
        *self->options->has_large_message = true;
    check_table_limit(self, symbol, letter_count, HG_MAX_LETTERS, "distinct messages");
    hg_model_add_message(model, symbol->name, instance->array.dimensions, instance->array.rank,
                         symbol->location);
}

static HgWord evaluate_initial_word(HgInstantiator *self, const HgIrChannel *channel)
{
    HG_EACH (letter, channel->initial)
        hg_evaluate_scalar(self, *letter); /* fails on a fault */
    const HgExpr *const *computed = NULL;
    HgWord word = hg_lower_word(self, channel->initial, &computed);
    if (computed != NULL) {
        HgLetter *letters = HG_NEW(self->arena, HgLetter, word.count);
        for (uint32_t i = 0; i < word.count; i++)
            letters[i] = (HgLetter)hg_require_constant(self, channel->initial.at[0], computed[i]);
        word.at = letters;
    }
    /* One message, however often repeated, is sorted. Any other word is not shared yet. */
    if (channel->storage == HG_STORAGE_MULTISET && channel->initial.count > 1)
        hg_letters_sort((HgLetter *)word.at, word.count);
    return word;
}

static HgChannel evaluate_channel(HgInstantiator *self, const HgIrChannel *declaration)
{
    HgChannel channel = {.kind = declaration->kind,
                         .capacity = declaration->kind == HG_SYNC ? 0 : HG_UNBOUNDED,
                         .storage = declaration->storage,
                         .duplicating = declaration->is_duplicating,
                         .initial_open = declaration->is_initial_open};
    if (declaration->capacity != NULL) {
        const HgType integers = hg_get_unbounded_type(&hg_ir_int);
        const HgValue capacity = hg_evaluate_constant(self, declaration->capacity, &integers);
        if (capacity < 1)
            hg_parse_fail(self->context, declaration->capacity->location,
                          "a capacity is at least 1, not %d; for a handshake write `sync`", capacity);
        channel.capacity = (uint32_t)capacity;
    }
    if (declaration->initial.count > 0)
        channel.initial = evaluate_initial_word(self, declaration);
    if (channel.initial.count > channel.capacity)
        hg_parse_fail(self->context, declaration->initial_location,
                      "%u messages do not fit in a capacity of %u", channel.initial.count, channel.capacity);
    return channel;
}

static void instantiate_channels(HgInstantiator *self, const HgIrSymbol *symbol)
{
    HgModel *model = self->open_model;
    HgSymbolInstance *instance = hg_get_symbol_instance(self, symbol);
    const HgArray *array = &instance->array;
    instance->array = evaluate_array(self, symbol, model->channels.count);
    const uint32_t count = hg_array_count_members(array, 0);
    check_table_limit(self, symbol, (uint64_t)array->first + count, HG_MAX_CHANNELS, "channels");
    /* The names of one declaration share its evaluation. */
    const __typeof__(self->instance->segments[0]) *segments = &self->instance->segments[HG_TABLE_CHANNELS];
    const bool is_shared =
        segments->count > 0 && segments->at[segments->count - 1].symbol->channel == symbol->channel;
    HgChannel channel =
        is_shared ? model->channels.at[array->first - 1] : evaluate_channel(self, symbol->channel);
    begin_segment(self, HG_TABLE_CHANNELS, array->first, symbol);
    instance->declared_capacity = channel.capacity;
    channel.location = symbol->location;
    for (uint32_t i = 0; i < count; i++) {
        channel.name = format_member_name(self, NULL, symbol->name, array, i);
        HG_PUSH(self->arena, model->channels, channel);
    }
}

/* `states` and `final` are shared by all members. */
static void instantiate_member(HgInstantiator *self, const HgIrSymbol *symbol, const char *const *states,
                               const bool *final)
{
    HgModel *model = self->open_model;
    const HgIrComponent *declaration = symbol->component;
    const HgArray *array = &hg_get_symbol_instance(self, symbol)->array;
    for (uint32_t i = 0; i < array->rank; i++)
        hg_bind_value(
            self, declaration->indices.at[i],
            (HgBoundValue){.scalar = hg_make_const(self, hg_array_get_index(array, self->member, i))});
    self->terms.location = symbol->location;
    hg_count_terms(&self->terms, declaration->states.count / 16 + declaration->initial.count);
    check_table_limit(self, symbol, model->slots.count + 1, HG_MAX_SLOTS, SLOTS);
    const HgIndex index =
        hg_model_add_component(model, format_member_name(self, NULL, symbol->name, array, self->member),
                               states, (uint32_t)declaration->states.count, symbol->location);
    HgComponent *component = &model->components.at[index];
    component->final = final;
    HG_EACH (state, declaration->initial)
        HG_PUSH(self->arena, component->initial, *state);
    HG_EACH (variable, declaration->variables)
        instantiate_variable(self, *variable, index);
    hg_instantiate_rules(self, declaration);
    component->rules.count = (HgIndex)model->rules.count - component->rules.first;
}

static void instantiate_components(HgInstantiator *self, const HgIrSymbol *symbol)
{
    const HgIrComponent *declaration = symbol->component;
    const char **states = HG_NEW(self->arena, const char *, declaration->states.count);
    bool *final = HG_NEW(self->arena, bool, declaration->states.count);
    HG_EACH (state, declaration->states)
        states[(*state)->ordinal] = (*state)->name;
    HG_EACH (state, declaration->final)
        final[*state] = true;
    HgArray *array = &hg_get_symbol_instance(self, symbol)->array;
    *array = evaluate_array(self, symbol, self->model->components.count);
    const uint32_t count = hg_array_count_members(array, 0);
    check_table_limit(self, symbol, (uint64_t)array->first + count, HG_MAX_SLOTS, SLOTS);
    begin_segment(self, HG_TABLE_COMPONENTS, array->first, symbol);
    hg_precheck_rule_count(self, declaration, count);
    for (self->member = 0; self->member < count; self->member++)
        instantiate_member(self, symbol, states, final);
}

static void instantiate_declaration(HgInstantiator *self, const HgIrSymbol *symbol)
{
    self->terms.location = symbol->location;
    switch (symbol->kind) {
    case HG_SYMBOL_CONSTANT:
        hg_instantiate_constant(self, symbol);
        break;
    case HG_SYMBOL_ASSERTION:
        hg_check_assertion(self, symbol);
        break;
    case HG_SYMBOL_TYPE:
        hg_instantiate_type(self, symbol);
        break;
    case HG_SYMBOL_MESSAGE:
        instantiate_message(self, symbol);
        break;
    case HG_SYMBOL_CHANNEL:
        instantiate_channels(self, symbol);
        break;
    case HG_SYMBOL_VARIABLE:
        instantiate_variable(self, symbol, HG_NONE);
        break;
    case HG_SYMBOL_COMPONENT:
        instantiate_components(self, symbol);
        break;
    default:
        break;
    }
}

/* Properties come last, when letters and rules have their final numbers. */
static void instantiate_properties(HgInstantiator *self)
{
    HgModel *model = self->open_model;
    for (HgIndex rule = 0; rule < model->rules.count; rule++) {
        if (model->rules.at[rule].label == NULL)
            continue;
        HgSymbolInstance *label =
            hg_get_symbol_instance(self, hg_model_get_rule_template(model, rule)->label);
        HG_PUSH(self->arena, label->rules, rule);
    }
    HG_EACH (entry, self->instance->ir->declarations) {
        const HgIrSymbol *symbol = *entry;
        self->terms.location = symbol->location;
        if (symbol->kind == HG_SYMBOL_PROPERTY)
            HG_PUSH(self->arena, model->properties, hg_lower_property(self, symbol->property));
        /* A set of assumptions that no property uses may have errors too. */
        if (symbol->kind == HG_SYMBOL_ASSUMPTIONS)
            HG_EACH (assumption, symbol->assumptions)
                hg_lower_assumption(self, *assumption);
    }
}

static HgModel *instantiate_declarations(HgParseContext *context, const HgIr *ir,
                                         const HgInstanceOptions *options)
{
    HgModel *model = hg_model_new(context->arena, ir->source);
    HgInstance *instance = HG_NEW(context->arena, HgInstance, 1);
    instance->ir = ir;
    instance->symbols = HG_NEW(context->arena, HgSymbolInstance, ir->symbols.count);
    model->instance = instance;
    HgInstantiator self = hg_instantiator_create(context, model, instance, (HgLocation){ir->source, 0});
    self.open_model = model;
    self.open_instance = instance;
    self.options = options;
    self.terms.count = ir->term_count;
    hg_reject_unknown_defines(context, ir, options->defines);
    HG_EACH (symbol, ir->declarations)
        instantiate_declaration(&self, *symbol);
    hg_model_resolve_alphabet(context, model);
    instantiate_properties(&self);
    hg_add_warnings(&self);
    return model;
}

HgModel *hg_instantiate_in_context(HgParseContext *context, const HgIr *ir, const HgInstanceOptions *options)
{
    if (ir->ground != NULL) {
        hg_reject_unknown_defines(context, ir, options->defines);
        HgModel *copy = hg_model_seal_copy(context, context->arena, ir->ground, options->channels);
        copy->ir = ir;
        return copy;
    }
    HgModel *model = instantiate_declarations(context, ir, options);
    model->ir = ir;
    hg_model_seal(context, model, options->channels);
    return model;
}

typedef struct {
    const HgIr *ir;
    const HgInstanceOptions *options;
    HgModel *model;
} InstantiationRequest;

static void run_instantiation(HgParseContext *context, gpointer data)
{
    InstantiationRequest *request = data;
    context->budget.parent = request->options->budget;
    request->model = hg_instantiate_in_context(context, request->ir, request->options);
}

HgModel *hg_instantiate(const HgIr *ir, const HgInstanceOptions *options, GError **error)
{
    InstantiationRequest request = {ir, options, NULL};
    return hg_parse_run(run_instantiation, &request, error) != NULL ? request.model : NULL;
}
