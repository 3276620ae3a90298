#include "property/saturation/core_formula.h"

#include "model/contents.h"
#include "model/expr_builder.h"
#include "model/substitution.h"
#include "property/saturation/deadlock.h"
#include "property/saturation/minimal_words.h"
#include "util/intern.h"

const HgExpr *hg_core_build_membership(HgArena *arena, const HgCoreGraph *graph, HgIndices nodes)
{
    if (nodes.count == 0 || nodes.count == graph->nodes.count)
        return hg_expr_new_const(arena, nodes.count > 0);
    g_autoptr(HgArena) scratch = hg_arena_new_child(arena);
    HgCoreRow *rows = HG_NEW(scratch, HgCoreRow, nodes.count);
    for (size_t i = 0; i < nodes.count; i++) {
        const HgCoreRow row = graph->nodes.at[nodes.at[i]].row;
        /* The formula outlives the graph, and points at its words. */
        HgWord *words = HG_COPY(scratch, HgWord, row.words, graph->reliable_channels.count);
        for (HgWord *word = words; word < words + graph->reliable_channels.count; word++)
            word->at = HG_COPY(arena, HgLetter, word->at, word->count);
        rows[i] = (HgCoreRow){row.control, words};
    }
    return hg_build_core_formula(arena, graph->model, rows, nodes.count);
}

/* The condition that the lossy channel of `transfer` needs no loss for it. */
static const HgExpr *build_enabled_transfer(HgArena *arena, const HgModel *model, const HgTransfer *transfer)
{
    if (transfer->tests_empty && transfer->receives.count == 0)
        return hg_build_with_constant(arena, HG_OP_EQUAL, hg_build_length(arena, transfer->channel), 0);
    if (transfer->tests_empty || transfer->receives.count == 0)
        return hg_expr_new_const(arena, !transfer->tests_empty);
    const HgWord word = {HG_COPY(arena, HgLetter, transfer->receives.at, transfer->receives.count),
                         transfer->receives.count};
    return model->channels.at[transfer->channel].storage == HG_STORAGE_FIFO
               ? hg_expr_new_matches(arena, hg_build_prefix_pattern(arena, transfer->channel, word))
               : hg_expr_new_message(arena, HG_OP_HAS, (HgSpan){transfer->channel, 1}, word);
}

/* The steps that need the same of the lossy channels, and the cores that they leave. */
typedef struct {
    const HgStep *step;
    HgIndices sources;
} StepGroup;
typedef HG_VECTOR(StepGroup) StepGroups;

static StepGroups group_steps(HgArena *arena, const HgCoreGraph *graph, const HgExpr *event)
{
    HgIntern *keys = hg_intern_new(arena, 0);
    StepGroups groups = {0};
    HgIndices key = {0};
    HG_EACH (node, graph->nodes)
        HG_EACH (edge, node->incoming) {
            hg_budget_charge(hg_arena_get_budget(arena), 1);
            if (!hg_step_satisfies(edge->step, event))
                continue;
            key.count = 0;
            HG_EACH (transfer, edge->step->transfers) {
                if (graph->model->channels.at[transfer->channel].kind != HG_LOSSY)
                    continue;
                HG_PUSH(arena, key, 2 * transfer->channel + transfer->tests_empty);
                HG_PUSH(arena, key, transfer->receives.count);
                HG_APPEND(arena, key, transfer->receives);
            }
            const HgIndex group = HG_INTERN_VECTOR(keys, key);
            if (group == groups.count)
                HG_PUSH(arena, groups, {.step = edge->step});
            HG_PUSH(arena, groups.at[group].sources, edge->source);
        }
    return groups;
}

typedef struct {
    HgArena *arena;
    const HgCoreGraph *graph;
} EnabledExpansion;

static const HgExpr *expand_enabled_atom(gpointer data, const HgExpr *atom)
{
    if (atom->op != HG_OP_ENABLED)
        return atom;
    const EnabledExpansion *self = data;
    const HgModel *model = self->graph->model;
    g_autoptr(HgArena) scratch = hg_arena_new_child(self->arena);
    const StepGroups groups = group_steps(scratch, self->graph, atom->args.at[0]);
    HgExprs cases = {0};
    HG_EACH (group, groups) {
        HgExprs tests = {0};
        hg_indices_normalize(&group->sources);
        HG_PUSH(scratch, tests, hg_core_build_membership(self->arena, self->graph, group->sources));
        HG_EACH (transfer, group->step->transfers)
            if (model->channels.at[transfer->channel].kind == HG_LOSSY)
                HG_PUSH(scratch, tests, build_enabled_transfer(self->arena, model, transfer));
        HG_PUSH(scratch, cases, hg_build_conjunction(self->arena, tests));
    }
    return hg_build_disjunction(self->arena, cases);
}

const HgExpr *hg_core_expand_enabled(HgArena *arena, const HgCoreGraph *graph, const HgExpr *formula)
{
    return hg_expr_substitute_atoms(arena, formula, NULL, expand_enabled_atom,
                                    &(EnabledExpansion){arena, graph});
}

struct HgCoreEvaluator {
    HgBasisReader reader;
    HgArena *arena;
    const HgCoreGraph *graph;
    /* The current core, with empty lossy channels */
    HgValue *values;
    HgWord *contents;
    /* For hg_core_visit_minimal_contents() */
    const HgIntern *carried_letters; /* NULL until needed */
    const HgExpr *formula;
    HgContentsVisitor visit;
    gpointer data;
};

static void load_core(HgCoreEvaluator *self, HgIndex node)
{
    const HgCoreGraph *graph = self->graph;
    const HgCoreRow row = graph->nodes.at[node].row;
    hg_budget_charge(hg_arena_get_budget(self->arena), 1 + (int64_t)graph->model->slots.count / 16);
    hg_control_unpack(graph->model, row.control, self->values);
    for (size_t i = 0; i < graph->reliable_channels.count; i++)
        self->contents[graph->reliable_channels.at[i]] = row.words[i];
}

static const HgExpr *specialize_atom(gpointer data, const HgExpr *atom)
{
    HgCoreEvaluator *self = data;
    const HgSpan channels = hg_atom_get_channels(atom);
    for (HgIndex channel = channels.first; hg_span_has(channels, channel); channel++)
        if (self->graph->model->channels.at[channel].kind == HG_LOSSY)
            return atom;
    return hg_expr_new_const(self->arena, hg_eval_contents_atom(atom, self->contents));
}

const HgExpr *hg_core_specialize(HgCoreEvaluator *self, HgIndex node, const HgExpr *formula)
{
    if (formula->op == HG_OP_CONST)
        return formula;
    load_core(self, node);
    return hg_expr_substitute_atoms(self->arena, formula, self->values, specialize_atom, self);
}

static void add_letters(HgIntern *letters, HgIndex channel, HgWord word)
{
    HG_EACH (letter, word)
        hg_intern(letters, (HgIndex[]){channel, *letter}, sizeof(HgIndex[2]));
}

/* Each pair of a channel and a letter that it starts with, or that an edge of `graph` sends on it. */
static const HgIntern *list_carried_letters(HgArena *arena, const HgCoreGraph *graph)
{
    HgIntern *letters = hg_intern_new(arena, sizeof(HgIndex[2]));
    for (HgIndex channel = 0; channel < graph->model->channels.count; channel++)
        add_letters(letters, channel, graph->model->channels.at[channel].initial);
    HG_EACH (node, graph->nodes) {
        hg_budget_charge(hg_arena_get_budget(arena), 1 + (int64_t)node->incoming.count);
        HG_EACH (edge, node->incoming)
            HG_EACH (transfer, edge->step->transfers)
                add_letters(letters, transfer->channel, transfer->sends);
    }
    return letters;
}

static bool may_carry(HgBasisReader *reader, HgIndex channel, HgLetter letter)
{
    HgCoreEvaluator *self = (HgCoreEvaluator *)reader;
    const HgModel *model = self->graph->model;
    if (model->channels.at[channel].kind != HG_LOSSY)
        return hg_is_subword((HgWord){&letter, 1}, self->contents[channel]);
    if (model->letter_count == 1) /* as in a net, whose words may be counts alone */
        return true;
    if (self->carried_letters == NULL)
        self->carried_letters = list_carried_letters(self->arena, self->graph);
    return hg_intern_find(self->carried_letters, (HgIndex[]){channel, letter}, sizeof(HgIndex[2])) != HG_NONE;
}

/* The sets cover all contents that satisfy the formula. So if each minimum satisfies it, none is missed. */
static bool visit_upward_set(HgBasisReader *reader, const HgUpwardSet *upward_set)
{
    HgCoreEvaluator *self = (HgCoreEvaluator *)reader;
    const HgModel *model = self->graph->model;
    HgWord *contents = HG_COPY(self->arena, HgWord, self->contents, model->channels.count);
    HG_EACH (constraint, upward_set->constraints) {
        const HgChannel *channel = &model->channels.at[constraint->channel];
        HgWord *word = &contents[constraint->channel];
        if (channel->kind == HG_LOSSY)
            *word = constraint->word;
        else if (!hg_is_subword(constraint->word, *word) ||
                 (hg_channel_is_bounded_reliable(channel) && constraint->word.count < word->count))
            return true;
    }
    if (!hg_eval_state(self->formula, self->values, contents))
        return false;
    self->visit(self->data, contents);
    return true;
}

bool hg_core_visit_minimal_contents(HgCoreEvaluator *self, HgIndex node, const HgExpr *formula,
                                    HgContentsVisitor visit, gpointer data)
{
    load_core(self, node);
    if (hg_eval_state(formula, self->values, self->contents)) {
        visit(data, self->contents);
        return true;
    }
    self->formula = formula;
    self->visit = visit;
    self->data = data;
    return hg_visit_minimal_words(self->arena, self->graph->model, formula, self->values, (HgCube){0},
                                  &self->reader);
}

HgCoreEvaluator *hg_core_evaluator_new(HgArena *arena, const HgCoreGraph *graph)
{
    const HgCoreEvaluator self = {.reader = {.may_carry = may_carry, .visit = visit_upward_set},
                                  .arena = arena,
                                  .graph = graph,
                                  .values = HG_NEW(arena, HgValue, graph->model->slots.count),
                                  .contents = HG_NEW(arena, HgWord, graph->model->channels.count)};
    return HG_COPY(arena, HgCoreEvaluator, &self, 1);
}
