#include "property/loss_evaluator.h"

#include "model/contents.h"

/* How a loss on a channel can change the value of the formula. */
typedef enum { MAY_SATISFY = 1, MAY_FALSIFY = 2, MAY_DO_EITHER = MAY_SATISFY | MAY_FALSIFY } Polarity;

typedef struct {
    HgIndex channel;
    HgWord original, full;      /* `full` is the longest word worth trying */
    HG_VECTOR(HgWord) subwords; /* the ones worth trying; unused for a place, which counts down */
    size_t tried, choices;
} Choice;

enum { MIN_MEMO_BITS = 6, MAX_MEMO_BITS = 12 };

struct HgLossEvaluator {
    HgArena *arena, *residuals, *trial;
    const HgModel *model;
    const HgExpr *formula;
    HgIndices slots;
    HgValue *values;
    /* A direct-mapped cache from the values of the slots that the formula reads to its residual. */
    HgControl *mask, *keys;
    const HgExpr **cached_residuals;
    uint32_t memo_bits;
    size_t misses;
    bool has_lossy_channel;
    uint8_t *polarities;
    HG_VECTOR(Choice) choices;
};

static void create_memo(HgLossEvaluator *self, uint32_t bits)
{
    self->memo_bits = bits;
    self->keys = HG_NEW(self->arena, HgControl, (size_t)self->model->control_words << bits);
    self->cached_residuals = HG_NEW(self->arena, const HgExpr *, (size_t)1 << bits);
}

HgLossEvaluator *hg_loss_evaluator_new(HgArena *arena, const HgModel *model, const HgExpr *formula)
{
    HgLossEvaluator *self = HG_NEW(arena, HgLossEvaluator, 1);
    *self = (HgLossEvaluator){
        .arena = arena, .residuals = hg_arena_new_child(arena), .model = model, .formula = formula};
    hg_expr_list_slots(arena, formula, &self->slots);
    hg_indices_normalize(&self->slots);
    self->values = HG_NEW(arena, HgValue, model->slots.count);
    self->mask = HG_NEW(arena, HgControl, model->control_words);
    HG_EACH (slot, self->slots)
        self->mask[model->slots.at[*slot].word] |= model->slots.at[*slot].mask
                                                   << model->slots.at[*slot].shift;
    create_memo(self, MIN_MEMO_BITS);
    self->polarities = HG_NEW(arena, uint8_t, model->channels.count);
    HG_EACH (channel, model->channels)
        self->has_lossy_channel |= channel->kind == HG_LOSSY;
    return self;
}

static const HgExpr *compute_residual(HgLossEvaluator *self, const HgControl *control)
{
    hg_budget_charge(hg_arena_get_budget(self->arena), 1 + (int64_t)self->slots.count);
    HG_EACH (slot, self->slots)
        self->values[*slot] = hg_control_get(&self->model->slots.at[*slot], control);
    if (!(self->formula->uses & HG_USES_CONTENTS))
        return hg_expr_new_const(self->arena, hg_eval_state(self->formula, self->values, NULL));
    if (self->misses % (4 << MAX_MEMO_BITS) == 0) {
        memset(self->cached_residuals, 0, sizeof *self->cached_residuals << self->memo_bits);
        hg_arena_free(self->residuals);
        self->residuals = hg_arena_new_child(self->arena);
    }
    return hg_expr_substitute(self->residuals, self->formula, self->values);
}

static const HgExpr *get_residual(HgLossEvaluator *self, const HgControl *control)
{
    const uint32_t words = self->model->control_words;
    /* Clearing the full table would be a large part of a small search. */
    if (G_UNLIKELY(self->memo_bits == MIN_MEMO_BITS && self->misses == 1 << MIN_MEMO_BITS))
        create_memo(self, MAX_MEMO_BITS);
    uint64_t hash = 0;
    for (uint32_t i = 0; i < words; i++)
        hash = (hash + (control[i] & self->mask[i])) * UINT64_C(0x9E3779B97F4A7C15);
    const size_t entry = hash >> (64 - self->memo_bits);
    HgControl *key = self->keys + entry * words;
    bool hit = self->cached_residuals[entry] != NULL;
    for (uint32_t i = 0; i < words; i++) {
        hit &= key[i] == (control[i] & self->mask[i]);
        key[i] = control[i] & self->mask[i];
    }
    if (!hit) {
        self->misses++;
        self->cached_residuals[entry] = NULL;
        self->cached_residuals[entry] = compute_residual(self, control);
    }
    return self->cached_residuals[entry];
}

static Polarity invert_polarity(Polarity polarity)
{
    return polarity == MAY_DO_EITHER ? MAY_DO_EITHER : MAY_DO_EITHER ^ polarity;
}

static void record_polarity(HgLossEvaluator *self, HgSpan channels, Polarity polarity)
{
    for (HgIndex c = channels.first; hg_span_has(channels, c); c++) {
        if (self->polarities[c] == 0)
            HG_PUSH(self->arena, self->choices, {.channel = c});
        self->polarities[c] |= polarity;
    }
}

/* `lower` is the effect on the formula of a lower value of `expr`. */
static void compute_polarities(HgLossEvaluator *self, const HgExpr *expr, Polarity lower)
{
    if (!(expr->uses & HG_USES_CONTENTS))
        return;
    if (expr->op == HG_OP_MATCHES)
        record_polarity(self, expr->pattern->channels, MAY_DO_EITHER);
    else if (expr->op == HG_OP_HAS || expr->op == HG_OP_LENGTH)
        record_polarity(self, expr->message.channels, lower);
    for (uint32_t i = 0; i < expr->args.count; i++) {
        const HgOp op = expr->op;
        const bool is_zero =
            op == HG_OP_EQUAL && hg_expr_is_const(expr->args.at[1], 0) && expr->args.at[0]->low >= 0;
        const bool is_monotone = op == HG_OP_AND || op == HG_OP_OR || op == HG_OP_ADD ||
                                 ((op == HG_OP_LESS || op == HG_OP_AT_MOST) && i == 1);
        const bool is_antitone =
            op == HG_OP_NOT || is_zero || ((op == HG_OP_LESS || op == HG_OP_AT_MOST) && i == 0);
        compute_polarities(self, expr->args.at[i],
                           is_monotone   ? lower
                           : is_antitone ? invert_polarity(lower)
                                         : MAY_DO_EITHER);
    }
}

typedef struct {
    HgLossEvaluator *evaluator;
    Choice *choice;
} SubwordVisitor;

static bool list_subword(gpointer data, HgWord word)
{
    const SubwordVisitor *visitor = data;
    HgArena *arena = visitor->evaluator->trial;
    hg_budget_charge(hg_arena_get_budget(arena), 2);
    HG_PUSH(arena, visitor->choice->subwords, {HG_COPY(arena, HgLetter, word.at, word.count), word.count});
    return true;
}

/* Choices are in order of increasing loss, so that a witness loses few messages. */
static void list_choices(HgLossEvaluator *self, Choice *choice, HgWord full)
{
    const Polarity polarity = self->model->channels.at[choice->channel].kind == HG_LOSSY
                                  ? self->polarities[choice->channel]
                                  : MAY_FALSIFY;
    self->polarities[choice->channel] = 0;
    choice->full = full;
    choice->choices = polarity == MAY_DO_EITHER ? (size_t)full.count + 1 : 1;
    if (polarity == MAY_SATISFY)
        choice->full.count = 0;
    if (choice->choices == 1 || full.at == NULL)
        return;
    if (self->trial == NULL)
        self->trial = hg_arena_new_child(self->arena);
    for (uint32_t length = full.count + 1; length-- > 0;)
        hg_visit_subwords(self->arena, full, length, length, list_subword, &(SubwordVisitor){self, choice});
    choice->choices = choice->subwords.count;
}

static bool select_next_choice(HgLossEvaluator *self, HgWord *contents)
{
    HG_EACH (choice, self->choices) {
        choice->tried = (choice->tried + 1) % choice->choices;
        contents[choice->channel] =
            choice->subwords.count > 0
                ? choice->subwords.at[choice->tried]
                : (HgWord){choice->full.at, choice->full.count - (uint32_t)choice->tried};
        if (choice->tried != 0)
            return true;
    }
    return false;
}

static bool search_losses(HgLossEvaluator *self, const HgExpr *formula, HgWord *contents)
{
    hg_budget_charge(hg_arena_get_budget(self->arena), 4);
    if (hg_eval_state(formula, self->values, contents))
        return true;
    if (!self->has_lossy_channel)
        return false;
    hg_arena_free(self->trial);
    self->trial = NULL;
    self->choices.count = 0;
    compute_polarities(self, formula, MAY_FALSIFY);
    bool untried = false;
    HG_EACH (choice, self->choices) {
        choice->original = contents[choice->channel];
        list_choices(self, choice, choice->original);
        contents[choice->channel] = choice->full;
        untried |= choice->full.count != choice->original.count;
    }
    for (untried = untried || select_next_choice(self, contents); untried;
         untried = select_next_choice(self, contents)) {
        hg_budget_charge(hg_arena_get_budget(self->arena), 8);
        if (hg_eval_state(formula, self->values, contents))
            return true;
    }
    HG_EACH (choice, self->choices)
        contents[choice->channel] = choice->original;
    return false;
}

bool hg_loss_evaluator_satisfies(HgLossEvaluator *self, const HgControl *control, HgWord *contents)
{
    const HgExpr *formula = get_residual(self, control);
    if (formula->op == HG_OP_CONST)
        return formula->value != 0;
    /* An index that faults, or depends on the contents, leaves slots in the residual. */
    if (formula->uses & HG_USES_SLOTS)
        hg_control_unpack(self->model, control, self->values);
    return search_losses(self, formula, contents);
}
