/* Instantiation: from the IR and the values of its constants to a model, and the map back. */
#pragma once

#include "ir/ir.h"

#include <stdatomic.h>

typedef struct {
    const char *const *defines; /* "NAME=VALUE", ending in NULL; or NULL. The last one of a name applies */
    HgChannelOptions channels;
    HgBudget *budget;             /* or NULL. Its limits apply, and a stop becomes an error */
    bool *is_refused;             /* or NULL. It is set if an assertion on the constants is false */
    bool prefers_sparse_messages; /* treats large scalar messages as in a model with structured types */
    bool *has_large_message;      /* or NULL. It is set if `prefers_sparse_messages` would change a message */
} HgInstanceOptions;

/* A sealed model, or NULL. `ir`, which may be another model's, must outlive it. Threads may share `ir`. */
HgModel *hg_instantiate(const HgIr *ir, const HgInstanceOptions *options, GError **error);
/* The same in the arena of `context`, through which it fails. It ignores options->budget. */
HgModel *hg_instantiate_in_context(HgParseContext *context, const HgIr *ir, const HgInstanceOptions *options);

/* Consecutive variables, channels, components or letters. The last index varies fastest, and a single one
 * is an array of rank 0. */
typedef struct {
    HgIndex first;
    uint32_t rank;
    const HgType *dimensions;
    const HgValueType *element; /* of variables: each takes element->leaf_count slots */
} HgArray;

static inline uint64_t hg_type_get_size(const HgType *type)
{
    return type->high < type->low ? 0 : (uint64_t)((int64_t)type->high - type->low + 1);
}

/* The number of members that share their first `index_count` indices. It saturates at UINT32_MAX. */
uint32_t hg_array_count_members(const HgArray *array, uint32_t index_count);
/* The index in `dimension` of the member at `offset`. */
HgValue hg_array_get_index(const HgArray *array, uint32_t offset, uint32_t dimension);

typedef struct HgLoweredValue HgLoweredValue;

/* What a symbol of the IR stands for in one model. */
typedef union {
    struct {
        HgType scalar;                /* which may be empty */
        const HgValueType *structure; /* NULL for a scalar type */
    } type;
    struct {
        HgType type;
        const HgExpr *scalar; /* NULL for a structured constant, which has: */
        const HgLoweredValue *structured;
        bool is_overridden;
    } constant;
    struct {
        HgArray array;              /* of a channel, a component, or a message that is not sparse */
        HgIndex message;            /* its index in the model */
        uint32_t declared_capacity; /* of a channel, before the options apply */
    };
    HG_VECTOR(HgArray) copies; /* of a variable: one if shared, else one for each member of its component */
    HgIndices rules;           /* with a label, in all members of its component; sorted */
} HgSymbolInstance;

typedef enum { HG_TABLE_SLOTS, HG_TABLE_CHANNELS, HG_TABLE_COMPONENTS, HG_TABLE_MESSAGES } HgTableKind;

/* The entries of a table from `first` up to the next segment come from one declaration. */
typedef struct {
    HgIndex first;
    const HgIrSymbol *symbol;
} HgTableSegment;

struct HgInstance {
    const HgIr *ir;
    HgSymbolInstance *symbols; /* by id */
    HG_VECTOR(HgTableSegment) segments[HG_TABLE_MESSAGES + 1];
};

/* model->instance; or for a ground model, one in the scratch arena that declares the names in its tables. */
const HgInstance *hg_model_get_instance(HgParseContext *context, const HgModel *model);

/* The declaration and the index tuple of an entry of a table. The type of indices[i] is
 * symbol->dimensions.at[i], which shows whether it is symmetric. */
typedef struct {
    const HgIrSymbol *symbol; /* NULL in a ground model, where each entry is its own declaration */
    HgValue indices[HG_MAX_RANK];
    /* Of a slot: its index in the encoding of symbol->type. For the indices of a private variable's
     * component, see the origin of HgSlot.owner. */
    uint32_t leaf;
} HgOrigin;

/* The slot of a component's state has the origin of the component. The fields of a letter are in
 * model/names.h, and those of its message have the types symbol->dimensions. `symbol` is NULL in a ground
 * model, and for a slot or a component that a subquery has added. */
HgOrigin hg_model_get_origin(const HgModel *model, HgTableKind table, HgIndex index);
/* NULL in a ground model. HgRule.bindings has the values of its binders, then of its wildcards. An
 * instance that only raises the fault of an empty domain has those of the earlier binders. */
const HgIrRule *hg_model_get_rule_template(const HgModel *model, HgIndex rule);

/* Queries: `instance` is that of `model`, and the results are in the arena of `context`. */

HgProperty hg_instantiate_property(HgParseContext *context, const HgModel *model, const HgInstance *instance,
                                   const HgIrProperty *property);
