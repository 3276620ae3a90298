/* The semantics of rules: the only code that executes guards and actions.
 * A step depends on the control state alone. contents.h decides whether the channels allow it. */
#pragma once

#include "model/control.h"

/* The combined effect of a step on one channel. On a sync channel both words are the handshake's letter. */
typedef struct {
    HgIndex channel;
    bool tests_empty;
    HgWord receives, sends;
    bool constant; /* both words belong to the model, and need no copying */
    /* Only if the model has_extended_arcs */
    bool resets;
    uint32_t inhibit_threshold; /* the place must hold fewer tokens than this; 0 for no test */
} HgTransfer;

typedef struct {
    HgIndex slot;
    HgValue value;
} HgWrite;

/* A step's writes to one word of a packed control state. */
typedef struct {
    uint32_t word;
    uint64_t keep, set;
} HgPatch;

typedef struct {
    HgIndex id;      /* dense, within the HgStepper that made it: a key for caches */
    HgIndex rule;    /* in a handshake, the sender's */
    HgIndex partner; /* the receiver's, or HG_NONE */
    /* If set, this is no step but a fault, raised wherever `transfers`, the actions before it, are
     * possible. It has no writes. */
    const HgFault *fault;
    struct {
        const HgTransfer *at;
        uint32_t count;
    } transfers;                 /* on buffered channels: one for each, sorted by channel */
    const HgTransfer *handshake; /* or NULL */
    struct {
        const HgWrite *at;
        uint32_t count;
    } writes; /* one for each slot, sorted by slot; the components' states included */
    struct {
        const HgPatch *at;
        uint32_t count;
    } patches;
} HgStep;

static inline void hg_step_patch(const HgStep *step, HgControl *control)
{
    for (uint32_t i = 0; i < step->patches.count; i++) {
        const HgPatch *patch = &step->patches.at[i];
        control[patch->word] = (control[patch->word] & patch->keep) | patch->set;
    }
}

/* A transfer without any effect if `step` does not use `channel`. */
static inline const HgTransfer *hg_step_get_transfer(const HgStep *step, HgIndex channel)
{
    static const HgTransfer no_transfer = {0};
    HG_EACH (transfer, step->transfers)
        if (transfer->channel == channel)
            return transfer;
    return &no_transfer;
}

/* A handshake is optional if either of its rules is. */
static inline bool hg_step_is_optional(const HgModel *model, const HgStep *step)
{
    return model->rules.at[step->rule].is_optional ||
           (step->partner != HG_NONE && model->rules.at[step->partner].is_optional);
}

/* The truth of TAKES, SENT or RECEIVED, or of a Boolean combination of them. NULL has no events. */
bool hg_step_satisfies(const HgStep *step, const HgExpr *event);

/* Scratch space for running rules, for one thread. */
typedef struct HgInterpreter HgInterpreter;
HgInterpreter *hg_interpreter_new(HgArena *arena, const HgModel *model);

/* The step or fault of `rule`, with `partner` if that is not HG_NONE; NULL if there is neither. It is valid
 * until the next call. Slots are read through `eval`, source states first.
 *
 * A sync rule on its own yields its offer: a `handshake` with only its own side filled, and nothing
 * else. An offer is no step. A fault in its guard or message comes from that call, not from a pair. */
const HgStep *hg_interpret(HgInterpreter *interpreter, HgEval *eval, HgIndex rule, HgIndex partner);

static inline bool hg_step_is_offer(const HgStep *step)
{
    return step->handshake != NULL && step->partner == HG_NONE;
}

HgStep *hg_step_copy(HgArena *arena, const HgStep *step);

/* For engines on partial control states. Splits on each HG_ANY slot of `values` that the rule reads, and
 * visits every case that yields a step or a fault, with the values chosen. Cases are disjoint. Offers
 * are not visited. `visit` returns false to stop early, and then so does this. */
typedef bool (*HgCaseVisitor)(gpointer data, const HgStep *step, const HgWrite *chosen, size_t chosen_count);
bool hg_rule_visit_cases(HgInterpreter *interpreter, const HgValue *values, HgIndex rule, HgIndex partner,
                         HgCaseVisitor visit, gpointer data);

/* Every rule that can move alone or fault, with HG_NONE for a partner, and every pair that statically
 * may synchronise. Rules whose guard is false are left out. */
typedef struct {
    HgIndex rule, partner;
} HgRulePair;
typedef HG_VECTOR(HgRulePair) HgRulePairs;
HgRulePairs hg_model_list_rule_pairs(HgArena *arena, const HgModel *model);
