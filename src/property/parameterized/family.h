/* A family of models: one for each value of an integer constant from some value up, as in `-D N=2..`. */
#pragma once

#include "ir/instance.h"

struct HgFamily {
    const HgIrSymbol *parameter;
    int64_t from;  /* as the user gave it */
    int64_t first; /* the least value from there that the model's assertions accept */
    /* The member for `first`, except that its `family` is this one and its `defines` has the open range. */
    const HgModel *model;
    HgChannelOptions channels;
};

/* Whether `define` is NAME=FROM.. for an integer FROM. */
bool hg_define_parse_open_range(const char *define, int64_t *from);
/* A copy of `defines` in which each open range is replaced by `value`. */
const char *const *hg_defines_close_range(HgArena *arena, const char *const *defines, int64_t value);

/* Whether an assertion has a conjunct `N < e` or `N <= e`, where e does not depend on N. If so, it stores the
 * greatest value that such a conjunct accepts. */
bool hg_family_find_last_value(const HgFamily *family, int64_t *last);

/* The member for `value`, or NULL with an error. Sets `is_refused` if the error is a false assertion.
 * `budget` may be NULL; its stop is an error too. */
HgModel *hg_family_instantiate(const HgFamily *family, int64_t value, HgBudget *budget, bool *is_refused,
                               GError **error);
/* The counterpart in `member` of `property`, which is of family->model. It lasts as long as `member`. NULL on
 * an error. */
const HgProperty *hg_family_instantiate_property(const HgFamily *family, const HgProperty *property,
                                                 HgModel *member, GError **error);

/* An element of the array of channels `symbol` in the first member. It has the kind and the capacity after
 * --lossy and --bound. */
static inline const HgChannel *hg_family_get_channel(const HgFamily *family, const HgIrSymbol *symbol)
{
    return &family->model->channels.at[family->model->instance->symbols[symbol->id].array.first];
}

/* The send or receive of `rule` on a `sync` channel, or NULL. It is the first statement, and has one message.
 */
static inline const HgIrStatement *hg_rule_get_handshake(const HgIrRule *rule)
{
    const HgIrStatement *first = rule->statements.at;
    const bool is_transfer =
        rule->statements.count > 0 && (first->kind == HG_IR_SEND || first->kind == HG_IR_RECEIVE);
    return is_transfer && first->target->symbol->channel->kind == HG_SYNC ? first : NULL;
}

/* The indices of `component`, then the binders of `rule`, then its wildcards; NULL past the last. */
static inline const HgIrSymbol *hg_rule_get_parameter(const HgIrSymbol *component, const HgIrRule *rule,
                                                      size_t index)
{
    const HgIrSymbols lists[] = {component->component->indices, rule->binders, rule->wildcards};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); index -= lists[i++].count)
        if (index < lists[i].count)
            return lists[i].at[index];
    return NULL;
}
