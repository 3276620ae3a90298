/* The elaborated model, which every format builds and every engine reads.
 *
 * A reader fills the tables of hg_model_new() from the model's arena, then hg_model_seal() derives
 * the fields marked so. A sealed model is immutable, and threads share it. Names are as the user
 * sees them: "Node[0]", "Sender.bit", "inbox[2]". */
#pragma once

#include "model/value_type.h"

enum {
    HG_MAX_SLOTS = 1 << 20,
    HG_MAX_CHANNELS = 1 << 20,
    HG_MAX_RULES = 1 << 21,
    HG_MAX_LETTERS = 1 << 20,
    HG_MAX_WARNINGS = 20,
    HG_MAX_TOKENS = 100000000, /* in an initial marking of a place, or on an arc */
};

/* A variable or array element that is structured or starts from any value. Its leaves are consecutive slots.
 */
typedef struct {
    const char *name;
    const HgValueType *type;
    HgIndex first_slot;
} HgVariable;

/* One scalar of the control state: a component's state, a variable or an array's element. */
typedef struct {
    const char *name;
    HgType type;
    HgValue initial;            /* in the first initial control state; control.h enumerates the others */
    bool any_initial;           /* `variable` starts from each value of its type */
    const HgVariable *variable; /* that this is a leaf of, or NULL */
    HgIndex owner;              /* a component; HG_NONE if shared */
    bool ghost;
    bool is_internal; /* a front end's own; text reports leave it out */
    HgLocation location;
    /* Derived: a packed control state holds value - type.low at (words[word] >> shift) & mask. */
    uint32_t word, shift;
    uint64_t mask;
} HgSlot;

/* Its letters are consecutive, and the last field varies fastest. */
typedef struct {
    const char *name;
    HG_VECTOR(HgType) fields;
    HgSpan letters;
    HgLocation location;
    /* Set for a sparse message (alphabet.h): a record of its fields. `fields` is then empty. */
    const HgValueType *payload;
} HgMessage;

typedef enum { HG_LOSSY, HG_RELIABLE, HG_SYNC } HgChannelKind;
#define HG_UNBOUNDED UINT32_MAX

/* The representation of a buffered channel's contents. */
typedef enum {
    HG_STORAGE_FIFO,
    /* Lossy channels only. The contents, and the words of all transfers on the channel, are sorted. */
    HG_STORAGE_MULTISET,
    /* A place of a Petri net: only HgWord.count is stored. Selected by hg_model_seal(). */
    HG_STORAGE_COUNTER,
} HgStorageKind;

typedef struct {
    const char *name;
    const char *alias; /* a second name for queries and stored runs, such as a PNML id; or NULL */
    HgChannelKind kind;
    uint32_t capacity; /* at least 1, or HG_UNBOUNDED; 0 for sync */
    HgStorageKind storage;
    /* Lossy only. A receive needs its word as usual, and leaves it there: taking it is a loss. */
    bool duplicating;
    /* A run starts from any subword of this that fits, if the channel is lossy. */
    HgWord initial;
    /* Counters only: `initial` may be followed by any finite number of tokens more, up to the capacity. */
    bool initial_open;
    HgLocation location;
    uint32_t max_receive_length; /* derived: the most letters that one step can take; at least 1 */
} HgChannel;

typedef enum {
    HG_ACTION_RECEIVE,
    HG_ACTION_SEND,
    /* These two occur only in imported nets. */
    HG_ACTION_INHIBIT, /* the place must hold fewer than word.count tokens */
    HG_ACTION_RESET,   /* empties the place, after the receives and before the sends */
    HG_ACTION_EMPTY,
    HG_ACTION_ASSIGN,
    HG_ACTION_LET,    /* sets the temporary targets.first, which is no part of the state, to `value` */
    HG_ACTION_ASSERT, /* a fault unless `value` */
    HG_ACTION_SKIP,   /* jump over the next `skip` actions if `value`; `if` compiles to this */
} HgActionKind;

typedef struct {
    HgActionKind kind;
    /* The channel, or the slot assigned, is targets.first + offset. With a constant index, `targets`
     * has one member and `offset` is NULL. Otherwise it is the whole array, and `offset` is checked. */
    HgSpan targets;
    const HgExpr *offset;
    /* What is sent or received: `word`, or if `letters` is set, the word.count checked values in it. */
    HgWord word;
    const HgExpr *const *letters;
    const HgExpr *value; /* for an assignment, checked against the slot's type */
    uint32_t skip;
    /* For an action on a channel that precedes a condition which may fault, the conjuncts of the guard before
     * that condition. If they raise no fault, a fault of the guard is raised only after this action.
     * Otherwise NULL. */
    const HgExpr *guard_prefix;
    HgLocation location;
} HgAction;

typedef struct {
    const char *name;
    HgType type;
    HgValue value;
    /* If `structure` is set, it and `leaves` replace `type` and `value`. In an open rule `leaves` may be
     * NULL, and the leaves are then the temporaries from `first_temporary` on. */
    const HgValueType *structure;
    const HgValue *leaves;
    HgIndex first_temporary;
    bool is_random; /* bound by a `random` action */
} HgBinding;

/* A statement of an imperative source text that a rule executes, for reports. */
typedef struct {
    const char *text;
    const char *format;                 /* of a printf, or NULL */
    HG_ARRAY_VIEW(const HgExpr *) args; /* of a printf, over the state before the rule's actions */
    HgType enumeration;                 /* what %e names */
} HgStatement;

/* A rule with one source state and a value for every name that it binds. A component's rules are
 * consecutive, in the order of the text. One whose guard folded to false is kept, as it is a task. */
typedef struct {
    HgIndex component;
    uint32_t number;   /* of the rule in the component's text, from 1 */
    HgIndex instance;  /* consecutive rules that differ only in source, `let`, `_` or outcome: one task */
    const char *label; /* or NULL */
    const char *alias; /* a second label, as in HgChannel; or NULL */
    HgValue source, target;
    const HgExpr *guard;
    HG_VECTOR(HgAction) actions; /* one on a sync channel comes first */
    HG_VECTOR(HgBinding) bindings;
    HG_ARRAY_VIEW(HgStatement) statements; /* only in a Promela model */
    /* Before hg_model_resolve_alphabet(): its receives bind the temporaries 0..open_count-1. Afterwards 0. */
    uint32_t open_count;
    bool is_optional; /* the environment may refuse its steps for ever */
    /* 0 without `random` actions. Otherwise it is one outcome of them, with probability 1 / this. */
    uint64_t outcome_denominator;
    HgLocation location;
} HgRule;

typedef struct {
    const char *name;
    HgIndex slot;      /* its state; the slot's type names the states */
    HgIndices initial; /* at least one state */
    const bool *final; /* for each state */
    HgSpan rules;
    HgLocation location;
} HgComponent;

typedef enum {
    HG_ASSUME_WEAK,
    HG_ASSUME_STRONG,
    HG_ASSUME_UNCONDITIONAL,
    HG_ASSUME_JUSTNESS,
    HG_ASSUME_DELIVERY,
    HG_ASSUME_FORMULA,
    HG_ASSUME_RANDOM,
    HG_ASSUME_STRONG_STATES,
    HG_ASSUME_RECURRENT,
    HG_ASSUME_HYPERFAIR,
    HG_ASSUME_EQUIFAIR,
    HG_ASSUME_EXTREME,
    HG_ASSUME_LOSS,
} HgAssumptionKind;

typedef enum { HG_TASKS_COMPONENTS, HG_TASKS_EVENTS, HG_TASKS_RULES, HG_TASKS_CHANNELS } HgTaskKind;

typedef struct HgAssumption {
    HgAssumptionKind kind;
    HgTaskKind tasks;
    /* The components, or for TASKS_CHANNELS, DELIVERY and LOSS the channels, that it constrains. The
     * keywords `components`, `delivery` and so on span them all. */
    HgSpan span;
    const char *label; /* with TASKS_EVENTS: only this label */
    /* NOT, AND and OR over ALWAYS(EVENTUALLY e) and EVENTUALLY(ALWAYS e); for RECURRENT, a state formula */
    const HgExpr *formula;
    HG_VECTOR(struct HgAssumption) members; /* of EQUIFAIR: the tasks of each argument */
    const char *rate;                       /* of LOSS: "NUMERATOR/DENOMINATOR", in 0..1 */
    const char *text;
} HgAssumption;

typedef enum {
    HG_CLAIM_ALWAYS, /* `never S` is ALWAYS of NOT S */
    HG_CLAIM_REACHABLE,
    HG_CLAIM_DEADLOCK_FREE,
    HG_CLAIM_IN_RANGE,
    HG_CLAIM_BOUNDED,
    HG_CLAIM_TERMINATES,
    HG_CLAIM_TEMPORAL,    /* `a leadsto b` is ALWAYS(OR(NOT a, EVENTUALLY b)) */
    HG_CLAIM_PROBABILITY, /* of `formula`: EVENTUALLY, ALWAYS or UNTIL, of operands without those */
    /* See property/goals.h. The last three exist only as named properties of imported models. */
    HG_CLAIM_ALWAYS_REACHABLE, /* AG EF formula */
    HG_CLAIM_CTL,
    HG_CLAIM_SOUND,
    HG_CLAIM_EVENTUAL_RECEPTION,
    HG_CLAIM_PROGRESS,
} HgClaimKind;

/* HG_VACUOUS is a vacuous HG_HOLDS. It occurs only in expectations and in hg_result_get_outcome(). */
typedef enum { HG_UNKNOWN, HG_HOLDS, HG_VIOLATED, HG_VACUOUS } HgVerdict;

/* With HG_COMPARE_NONE, a `probability` claim is a request for the value. */
typedef enum { HG_COMPARE_NONE, HG_COMPARE_AT_MOST, HG_COMPARE_AT_LEAST } HgComparison;

typedef struct HgModel HgModel;

typedef struct {
    const char *name;
    const HgModel *model; /* NULL, or the sealed model that it is about instead, as a never claim is */
    const char *text;     /* the claim and its assumptions, as hg_property_parse() reads them */
    HgClaimKind kind;
    const HgExpr *formula; /* with HG_CLAIM_DEADLOCK_FREE: the final markings of a net, or NULL */
    /* If the whole claim is `premise leadsto goal`, or `eventually goal` with a NULL premise, and
     * neither has a temporal operator. Otherwise both are NULL. */
    const HgExpr *premise, *goal;
    HgSpan channels;         /* of `bounded` */
    const struct HgCtl *ctl; /* of HG_CLAIM_CTL, whose `formula` is this without its path quantifiers */
    HgComparison comparison; /* of `probability`, with `threshold`, which has the form of HgAssumption.rate */
    const char *threshold;
    HG_VECTOR(HgAssumption) assumptions;
    bool is_initial;    /* written with `initially`: not vacuous if the initial configurations make it true */
    bool is_lemma;      /* declared as `invariant`: see property/subqueries/lemmas.h */
    bool is_optional;   /* checked only if it is selected by name */
    HgVerdict expected; /* HG_UNKNOWN if the file states none */
    HgLocation location;
    const struct HgIrProperty *ir; /* that it was instantiated from; or NULL */
} HgProperty;

/* Whether parsing its text would not give this property, so that it is available only by name. */
static inline bool hg_property_is_name_only(const HgProperty *property)
{
    return property->kind >= HG_CLAIM_SOUND || property->model != NULL ||
           (property->kind == HG_CLAIM_DEADLOCK_FREE && property->formula != NULL);
}

/* Defined in ir/ir.h and ir/instance.h. */
typedef struct HgFamily HgFamily;
typedef struct HgIr HgIr;
typedef struct HgInstance HgInstance;

struct HgModel {
    HgArena *arena;
    const char *name; /* the path as given */
    const HgSource *source;
    HG_VECTOR(HgSlot) slots;
    HG_VECTOR(HgMessage) messages;
    HG_VECTOR(HgChannel) channels;
    HG_VECTOR(HgComponent) components;
    HG_VECTOR(HgRule) rules;
    HG_VECTOR(HgProperty) properties;
    bool has_default_claims;          /* they are checked before `properties`, as they are if there is none */
    HG_VECTOR(const char *) warnings; /* each from hg_location_describe() */
    const HgIr *ir;                   /* that it is an instance of */
    const HgInstance
        *instance; /* NULL if the IR is ground, as an imported one is: its tables have all names */
    HgLetterTable *letter_table; /* NULL without sparse messages */
    HgWord tokens;               /* see hg_model_get_token_word() */

    /* What a report must state besides `name` and `bound` to identify the model. Set by api/loaded_model.c.
     */
    const char *const *defines; /* of -D: "NAME=VALUE", ending in NULL; or NULL */
    const char *spec;           /* of --spec, or NULL */
    /* If set, a question is about every member of this family, of which the tables are the first; or NULL. */
    const HgFamily *family;
    bool lossy, starts_here; /* --lossy, --here */
    /* The file has these constructs of an extended net, and the tables have the net without them. */
    bool omits_priorities, omits_guards;

    /* Derived */
    uint32_t bound; /* of --bound; 0 for none */
    bool unbounded; /* --unbounded */
    uint32_t letter_count;
    uint32_t control_words; /* at least 1 */
    bool has_sync, has_unbounded_lossy, has_unbounded_reliable, has_open_initial;
    bool has_infinite_initial_set; /* some `initial_open` counter has no capacity */
    bool may_fault;                /* false proves in_range */
    /* False if there is one component with one state and no variable, and every rule is an unconditional
     * sequence of constant sends and receives. */
    bool has_control;
    /* The net has an inhibitor or reset arc. Engines and proof checkers apply to it only if they opt in. */
    bool has_extended_arcs;
    bool has_optional_rules, has_random_actions;
    uint32_t counter_count; /* channels with HG_STORAGE_COUNTER: all of them or none */
};

HgModel *hg_model_new(HgArena *arena, const HgSource *source);

/* Appends a component with its slot, and with no rules yet. The caller then fills `initial` and may
 * set `final`, which starts all false. It keeps `name` and `states`. */
HgIndex hg_model_add_component(HgModel *model, const char *name, const char *const *states,
                               uint32_t state_count, HgLocation location);
/* Appends a slot for each leaf of `type`, with the owner, ghost flag and location of `prototype`, whose name
 * is the variable's. `initial` has the leaves of the initial value, or is NULL for any. Returns the first
 * slot. */
HgIndex hg_model_add_variable(HgModel *model, HgSlot prototype, const HgValueType *type,
                              const HgValue *initial);
/* Appends a message after the others, and numbers its letters. */
HgIndex hg_model_add_message(HgModel *model, const char *name, const HgType *fields, size_t field_count,
                             HgLocation location);
/* Does nothing once the model has HG_MAX_WARNINGS warnings. */
void hg_model_warn(HgModel *model, HgLocation location, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Letter 0, `count` times. All such words share untouched zero pages, so a weight costs no memory. */
HgWord hg_model_get_token_word(HgModel *model, uint32_t count);

typedef struct {
    uint32_t bound; /* 0 for none */
    bool lossy;
    bool unbounded; /* drops the capacity of every buffered channel, before `bound` applies */
} HgChannelOptions;

/* Sorts each component's initial states, and makes the first the initial value of its slot. */
void hg_model_normalize_initial_states(HgModel *model);

/* Applies the options and computes the derived fields. Readers leave this to hg_model_load(). */
void hg_model_seal(HgParseContext *context, HgModel *model, HgChannelOptions options);

/* A sealed copy in `arena`. It shares the tables that sealing only reads. */
HgModel *hg_model_seal_copy(HgParseContext *context, HgArena *arena, const HgModel *tables,
                            HgChannelOptions options);

void hg_model_free(HgModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HgModel, hg_model_free)

static inline bool hg_channel_is_unbounded(const HgChannel *channel)
{
    return channel->capacity == HG_UNBOUNDED;
}

static inline bool hg_channel_is_bounded_reliable(const HgChannel *channel)
{
    return channel->kind == HG_RELIABLE && !hg_channel_is_unbounded(channel);
}

/* Whether a send waits for space or for a receiver. */
static inline bool hg_channel_may_block_send(const HgChannel *channel)
{
    return channel->kind != HG_LOSSY && !hg_channel_is_unbounded(channel);
}

static inline bool hg_channel_is_multiset(const HgChannel *channel)
{
    return channel->storage == HG_STORAGE_MULTISET;
}

static inline bool hg_channel_is_counter(const HgChannel *channel)
{
    return channel->storage == HG_STORAGE_COUNTER;
}

static inline bool hg_model_is_counter(const HgModel *model, HgIndex channel)
{
    return hg_channel_is_counter(&model->channels.at[channel]);
}

/* The number of letters that storing `word` on `channel` takes. */
static inline uint32_t hg_model_count_stored_letters(const HgModel *model, HgIndex channel, HgWord word)
{
    return hg_model_is_counter(model, channel) ? 0 : word.count;
}

/* Whether the model is a vector addition system, whose transitions only add and remove constant numbers of
 * tokens.
 */
static inline bool hg_model_is_vas(const HgModel *model)
{
    return !model->has_control && model->letter_count == 1 && model->counter_count == model->channels.count &&
           !model->has_extended_arcs;
}

static inline size_t hg_component_count_states(const HgModel *model, const HgComponent *component)
{
    return (size_t)model->slots.at[component->slot].type.high + 1;
}

static inline bool hg_slot_is_state(const HgModel *model, HgIndex slot)
{
    const HgIndex owner = model->slots.at[slot].owner;
    return owner != HG_NONE && model->components.at[owner].slot == slot;
}

static inline bool hg_rule_is_sync(const HgModel *model, const HgRule *rule)
{
    return rule->actions.count > 0 && rule->actions.at[0].kind <= HG_ACTION_SEND &&
           model->channels.at[rule->actions.at[0].targets.first].kind == HG_SYNC;
}

/* The expressions of an action are its offset, its value and its letters, where it has them. */
static inline uint32_t hg_action_count_exprs(const HgAction *action)
{
    return (action->offset != NULL) + (action->value != NULL) +
           (action->letters != NULL ? action->word.count : 0);
}

static inline const HgExpr *hg_action_get_expr(const HgAction *action, uint32_t index)
{
    if (action->offset != NULL && index-- == 0)
        return action->offset;
    return action->value != NULL && index-- == 0 ? action->value : action->letters[index];
}

/* The letters that position `i` of a send or receive can evaluate to. */
HgSpan hg_action_get_letters(const HgAction *action, uint32_t i);
/* The conjuncts of the guard whose faults need no message: those before any HgAction.guard_prefix ends. */
const HgExpr *hg_rule_get_unconditional_guard(const HgRule *rule);
bool hg_action_may_fault(const HgAction *action);
bool hg_rule_may_fault(const HgRule *rule);

/* Like hg_rule_list_reads(), without what is read only to assign a ghost. Purity and justness use this,
 * so that adding a ghost changes no verdict. */
void hg_rule_list_non_ghost_reads(HgArena *arena, const HgModel *model, const HgRule *rule, HgIndices *slots);
/* Append the slots that a rule may read or assign, except its component's state; unsorted, with duplicates.
 */
void hg_rule_list_reads(HgArena *arena, const HgRule *rule, HgIndices *slots);
void hg_action_list_reads(HgArena *arena, const HgAction *action, HgIndices *slots);
/* Adds to `is_needed`, which has a flag for each action, the jumps over needed actions and the LET actions
 * that needed actions read, transitively. */
void hg_rule_mark_dependencies(HgArena *arena, const HgRule *rule, bool *is_needed);
void hg_rule_list_writes(HgArena *arena, const HgRule *rule, HgIndices *slots);
