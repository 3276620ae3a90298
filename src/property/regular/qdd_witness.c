/* Searches the product of a QDD with deterministic observers, which compute what a query reads of the
 * contents. */
#include "model/contents.h"
#include "property/regular/qdd.h"
#include "property/saturation/bounds.h"
#include "property/saturation/minimal_words.h"
#include "util/intern.h"

enum { MAX_TRACKED_LENGTH = 64 };

typedef struct {
    const HgExpr *atom; /* or NULL for the length and the head of a reliable channel */
    HgIndex channel;
    uint32_t modulus; /* of a length that matters only modulo this; otherwise 0 */
    size_t offset;    /* of its state in a node */
} Observer;

/* A node is a state of the QDD, followed by the states of the observers. */
typedef struct {
    HgIntervalEvaluator evaluator;
    HgArena *arena;
    const HgModel *model;
    HG_VECTOR(Observer) observers;
    size_t node_width;
    uint32_t length_limit; /* stands for every length from it up */
    const uint32_t *node;
} WitnessSearch;

static void add_observer(WitnessSearch *self, Observer observer, size_t width)
{
    observer.offset = self->node_width;
    self->node_width += width;
    HG_PUSH(self->arena, self->observers, observer);
}

/* Returns a copy of `expr` in which each atom has an observer. `expr` matters only modulo `modulus`, unless
 * that is 0. */
static const HgExpr *observe_atoms(WitnessSearch *self, const HgExpr *expr, uint32_t modulus)
{
    hg_budget_charge(hg_arena_get_budget(self->arena), 1);
    if (expr->op == HG_OP_CONST && expr->value > -MAX_TRACKED_LENGTH && expr->value < MAX_TRACKED_LENGTH)
        self->length_limit = MAX(self->length_limit, (uint32_t)ABS(expr->value) + 1);
    if (!(expr->uses & HG_USES_CONTENTS))
        return expr;
    HgExpr *copy = HG_COPY(self->arena, HgExpr, expr, 1);
    if (expr->op == HG_OP_MATCHES) {
        add_observer(self, (Observer){.atom = copy}, expr->pattern->state_count);
    } else if (expr->op == HG_OP_HAS || expr->op == HG_OP_LENGTH) {
        add_observer(self, (Observer){copy, expr->message.channels.first, modulus, 0}, 1);
    } else {
        const HgExpr *divisor = expr->op == HG_OP_MODULO ? expr->args.at[1] : NULL;
        if (divisor != NULL && divisor->op == HG_OP_CONST && divisor->value > 0 &&
            divisor->value <= MAX_TRACKED_LENGTH)
            modulus = (uint32_t)divisor->value;
        else if (expr->op != HG_OP_ADD && expr->op != HG_OP_SUBTRACT)
            modulus = 0;
        const HgExpr **operands = HG_NEW(self->arena, const HgExpr *, expr->args.count);
        for (uint32_t i = 0; i < expr->args.count; i++)
            operands[i] = observe_atoms(self, expr->args.at[i], modulus);
        copy->args.at = operands;
    }
    return copy;
}

/* `next` starts as a copy of `state`. */
static void advance_observer(const WitnessSearch *self, const Observer *observer, HgIndex channel,
                             HgLetter letter, const uint32_t *state, uint32_t *next)
{
    const HgExpr *atom = observer->atom;
    if (atom != NULL && atom->op == HG_OP_MATCHES)
        hg_pattern_read_letter(atom->pattern, channel, letter, state, next);
    else if (channel != observer->channel || letter == HG_SEPARATOR)
        return;
    else if (atom == NULL) {
        const HgChannel *reliable = &self->model->channels.at[channel];
        if (*state < reliable->max_receive_length)
            next[1 + *state] = letter;
        *next +=
            *state < (hg_channel_is_unbounded(reliable) ? reliable->max_receive_length : reliable->capacity);
    } else if (atom->op == HG_OP_HAS)
        *next += *state < atom->message.word.count && atom->message.word.at[*state] == letter;
    else
        *next =
            observer->modulus != 0 ? (*state + 1) % observer->modulus : MIN(*state + 1, self->length_limit);
}

static HgInterval bound_match(const WitnessSearch *self, const HgPattern *pattern, const uint32_t *states)
{
    for (HgIndex channel = pattern->channels.first; hg_span_has(pattern->channels, channel); channel++)
        if (!hg_qdd_tracks_channel(&self->model->channels.at[channel]) &&
            self->model->channels.at[channel].kind != HG_SYNC)
            return (HgInterval){false, true};
    bool accepts = false;
    for (uint32_t state = 0; state < pattern->state_count; state++)
        accepts |= states[state] && pattern->accepting[state];
    return (HgInterval){accepts, accepts};
}

static HgInterval bound_atom(HgIntervalEvaluator *evaluator, const HgExpr *atom)
{
    const WitnessSearch *self = (const WitnessSearch *)evaluator;
    const Observer *observer = self->observers.at;
    while (observer->atom != atom)
        observer++;
    const uint32_t *state = self->node + observer->offset;
    if (atom->op == HG_OP_MATCHES)
        return bound_match(self, atom->pattern, state);
    if (!hg_qdd_tracks_channel(&self->model->channels.at[observer->channel]))
        return (HgInterval){atom->low, atom->high};
    const int64_t value = atom->op == HG_OP_HAS ? *state == atom->message.word.count : *state;
    const bool is_saturated =
        atom->op == HG_OP_LENGTH && observer->modulus == 0 && value == self->length_limit;
    return (HgInterval){value, is_saturated ? MAX(value, atom->high) : value};
}

static bool can_block(const WitnessSearch *self, HgSteps steps)
{
    HgWord *contents = HG_NEW(self->arena, HgWord, self->model->channels.count);
    HG_EACH (observer, self->observers)
        contents[observer->channel] =
            (HgWord){self->node + observer->offset + 1, self->node[observer->offset]};
    return hg_steps_can_block(self->model, steps.at, steps.count, contents);
}

/* Whether some accepting node may satisfy `target`, or with a NULL one block `steps`. */
static bool search_product(WitnessSearch *self, HgQdd qdd, const HgExpr *target, HgSteps steps)
{
    const size_t node_size = self->node_width * sizeof(uint32_t);
    HgIntern *nodes = hg_intern_new(self->arena, node_size);
    uint32_t *next = HG_NEW(self->arena, uint32_t, self->node_width);
    HG_EACH (observer, self->observers)
        next[observer->offset] = observer->atom != NULL && observer->atom->op == HG_OP_MATCHES;
    hg_intern(nodes, next, node_size);
    for (HgIndex index = 0; index < hg_intern_get_count(nodes); index++) {
        self->node = hg_intern_get_key(nodes, index);
        const HgQddState *state = &qdd.at[self->node[0]];
        hg_budget_charge(hg_arena_get_budget(self->arena),
                         (int64_t)((1 + state->edges.count) * self->node_width + steps.count / 4));
        if (state->channel == self->model->channels.count &&
            (target != NULL ? hg_compute_bounds(&self->evaluator, target).high != 0 : can_block(self, steps)))
            return true;
        HG_EACH (edge, state->edges) {
            memcpy(next, self->node, node_size);
            next[0] = edge->target;
            HG_EACH (observer, self->observers)
                advance_observer(self, observer, state->channel, edge->letter, self->node + observer->offset,
                                 next + observer->offset);
            hg_intern(nodes, next, node_size);
        }
    }
    return false;
}

bool hg_qdd_may_have_witness(HgArena *arena, const HgQuery *query, const HgControl *control, HgSteps steps,
                             HgQdd qdd)
{
    const HgModel *model = query->model;
    if (query->kind == HG_QUERY_FAULT) {
        HG_EACH (step, steps)
            if ((*step)->fault != NULL && hg_qdd_compute_post(arena, model, qdd, *step).count > 0)
                return true;
        return false;
    }
    HgValue *values = HG_NEW(arena, HgValue, model->slots.count);
    hg_control_unpack(model, control, values);
    WitnessSearch self = {{values, bound_atom}, arena, model, .node_width = 1, .length_limit = 1};
    if (query->kind == HG_QUERY_STATE) {
        const HgExpr *target = observe_atoms(&self, hg_expr_substitute(arena, query->target, values), 0);
        return !hg_expr_is_const(target, false) && search_product(&self, qdd, target, steps);
    }
    for (HgIndex channel = 0; channel < model->channels.count; channel++)
        if (model->channels.at[channel].kind == HG_RELIABLE)
            add_observer(&self, (Observer){.channel = channel},
                         1 + (size_t)model->channels.at[channel].max_receive_length);
    return !hg_control_is_final(model, control) && search_product(&self, qdd, NULL, steps);
}
