#include "property/saturation/reachable_set.h"

#include "model/contents.h"
#include "model/expr_builder.h"
#include "property/saturation/core_formula.h"
#include "util/intern.h"

/* The limit of hg_build_can_reach(). It decides which certificates can be checked, so it may only
 * grow. */
enum { MAX_OPERATIONS = 1 << 24 };

/* The configurations of `node` whose lossy channels include the words of the basis vector `vector`. */
typedef struct {
    HgIndex node, vector;
} Element;

typedef struct {
    HG_VECTOR(Element) elements;
    size_t head;
} Queue;

typedef struct {
    HgArena *arena;
    const HgCoreGraph *graph;
    HgIndices lossy_channels;
    HgIntern *vectors; /* the length and the letters of each lossy channel; number 0 has only empty words */
    HgIndices key, rest;
    HgIndices *antichains; /* of vectors, for each node: the predecessors so far */
    /* Minimal elements of the target, and of predecessors within the invariant, by their number of letters.
     * The short ones go first, as they subsume the most. */
    HG_VECTOR(Queue) queues;
    size_t min_length; /* no earlier queue has an element left */
    HgPredecessorOptions options;
    HgCoreEvaluator *evaluator;
    const HgExpr **invariants; /* for each node, on its lossy contents; NULL until needed */
    HgIndex current_node;      /* for enqueue_contents() */
    bool *is_target;           /* for each node: whatever its lossy contents */
    bool is_inexact;
    size_t operation_count;
} Saturation;

static HgWord read_word(const HgIndex **next)
{
    const HgWord word = {*next + 1, **next};
    *next += 1 + word.count;
    return word;
}

static bool includes_vector(Saturation *self, HgIndex whole, HgIndex part)
{
    self->operation_count++;
    const HgIndex *whole_words = hg_intern_get_key(self->vectors, whole);
    const HgIndex *part_words = hg_intern_get_key(self->vectors, part);
    for (size_t i = 0; i < self->lossy_channels.count; i++)
        if (!hg_is_subword(read_word(&part_words), read_word(&whole_words)))
            return false;
    return true;
}

static HgIndex intern_key(Saturation *self)
{
    HG_PUSH(self->arena, self->key, 0); /* no key is empty */
    return HG_INTERN_VECTOR(self->vectors, self->key);
}

/* Appends the conditions that the lossy channels include the words of `vector`. */
static void append_subword_tests(HgArena *arena, const Saturation *self, HgIndex vector, HgExprs *conjuncts)
{
    const HgIndex *words = hg_intern_get_key(self->vectors, vector);
    HG_EACH (channel, self->lossy_channels) {
        const HgWord word = read_word(&words);
        if (word.count > 0)
            HG_PUSH(self->arena, *conjuncts,
                    hg_expr_new_message(arena, HG_OP_HAS, (HgSpan){*channel, 1},
                                        (HgWord){HG_COPY(arena, HgLetter, word.at, word.count), word.count}));
    }
}

static void enqueue_element(Saturation *self, Element element)
{
    const size_t length = hg_intern_get_key_size(self->vectors, element.vector) / sizeof(HgIndex) -
                          self->lossy_channels.count - 1;
    HG_EXTEND(self->arena, self->queues, length, (Queue){0});
    HG_PUSH(self->arena, self->queues.at[length].elements, element);
    self->min_length = MIN(self->min_length, length);
}

static bool dequeue_element(Saturation *self, Element *element)
{
    for (; self->min_length < self->queues.count; self->min_length++) {
        Queue *queue = &self->queues.at[self->min_length];
        if (queue->head < queue->elements.count) {
            *element = queue->elements.at[queue->head++];
            return true;
        }
    }
    return false;
}

static void enqueue_contents(gpointer data, const HgWord *contents)
{
    Saturation *self = data;
    self->key.count = 0;
    HG_EACH (channel, self->lossy_channels) {
        HG_PUSH(self->arena, self->key, contents[*channel].count);
        HG_APPEND(self->arena, self->key, contents[*channel]);
    }
    enqueue_element(self, (Element){self->current_node, intern_key(self)});
}

/* Enqueues the minimal configurations of `element` that satisfy `formula`, which is specialized to its node.
 */
static void enqueue_minimal_elements(Saturation *self, Element element, const HgExpr *formula)
{
    if (formula->op == HG_OP_CONST) {
        if (formula->value)
            enqueue_element(self, element);
        return;
    }
    HgExprs conjuncts = {0};
    append_subword_tests(self->arena, self, element.vector, &conjuncts);
    HG_PUSH(self->arena, conjuncts, formula);
    self->current_node = element.node;
    self->is_inexact |= !hg_core_visit_minimal_contents(
        self->evaluator, element.node, hg_build_conjunction(self->arena, conjuncts), enqueue_contents, self);
}

static const HgExpr *get_invariant(Saturation *self, HgIndex node)
{
    if (self->invariants[node] == NULL)
        self->invariants[node] = hg_core_specialize(self->evaluator, node, self->options.invariant);
    return self->invariants[node];
}

static void add_element(Saturation *self, Element element)
{
    HgIndices *antichain = &self->antichains[element.node];
    hg_budget_charge(hg_arena_get_budget(self->arena), 1 + (int64_t)antichain->count);
    HG_EACH (vector, *antichain)
        if (includes_vector(self, element.vector, *vector))
            return;
    size_t kept = 0;
    HG_EACH (vector, *antichain)
        if (!includes_vector(self, *vector, element.vector))
            antichain->at[kept++] = *vector;
    antichain->count = kept;
    HG_PUSH(self->arena, *antichain, element.vector);
    if (self->options.invariant != NULL)
        enqueue_minimal_elements(self, element, get_invariant(self, element.node));
}

/* Removes from the sorted `letters` one copy of each letter of `word` that it has. */
static void subtract_multiset(HgIndices *letters, HgWord word)
{
    HG_EACH (letter, word) {
        const HgIndex position = hg_indices_find(letters->at, letters->count, *letter);
        if (position != HG_NONE)
            memmove(letters->at + position, letters->at + position + 1,
                    (--letters->count - position) * sizeof(HgIndex));
    }
}

/* The part of `word` that must be in the channel, besides what `transfer` receives, to be there afterwards.
 */
static HgWord compute_remainder(Saturation *self, const HgChannel *channel, const HgTransfer *transfer,
                                HgWord word)
{
    const HgWord retained = channel->duplicating ? transfer->receives : (HgWord){0};
    if (hg_channel_is_multiset(channel)) {
        self->rest.count = 0;
        HG_APPEND(self->arena, self->rest, word);
        subtract_multiset(&self->rest, transfer->sends);
        subtract_multiset(&self->rest, retained);
        return (HgWord){self->rest.at, (uint32_t)self->rest.count};
    }
    for (uint32_t i = transfer->sends.count; i-- > 0 && word.count > 0;)
        word.count -= word.at[word.count - 1] == transfer->sends.at[i];
    HG_EACH (letter, retained)
        if (word.count > 0 && word.at[0] == *letter)
            word = (HgWord){word.at + 1, word.count - 1};
    return word;
}

/* Appends to the key the minimal contents from which `transfer` can leave `word`. False if there are none. */
static bool append_preimage(Saturation *self, const HgChannel *channel, const HgTransfer *transfer,
                            HgWord word)
{
    const HgWord rest = compute_remainder(self, channel, transfer, word), received = transfer->receives;
    const uint32_t length = received.count + rest.count;
    HG_PUSH(self->arena, self->key, length);
    for (uint32_t i = 0, j = 0; i + j < length;) {
        const bool takes_rest = i == received.count || (hg_channel_is_multiset(channel) && j < rest.count &&
                                                        rest.at[j] < received.at[i]);
        const HgLetter letter = takes_rest ? rest.at[j++] : received.at[i++];
        HG_PUSH(self->arena, self->key, letter);
    }
    return length <= (transfer->tests_empty ? 0 : channel->capacity);
}

/* Whether the elements so far cover every configuration of `node`. */
static bool is_covered(const Saturation *self, HgIndex node)
{
    return (self->antichains[node].count > 0 && self->antichains[node].at[0] == 0) ||
           (self->options.invariant != NULL && self->is_target[node]);
}

/* Whether a smaller element has been enqueued since. */
static bool is_subsumed(Saturation *self, Element element)
{
    if (self->invariants[element.node] == NULL || !hg_expr_is_const(self->invariants[element.node], true))
        return false;
    HG_EACH (vector, self->antichains[element.node])
        if (*vector != element.vector && includes_vector(self, element.vector, *vector))
            return true;
    return false;
}

static void add_predecessor(Saturation *self, HgCoreEdge edge, HgIndex vector)
{
    const HgModel *model = self->graph->model;
    if (is_covered(self, edge.source) ||
        (!self->options.takes_optional_steps && hg_step_is_optional(model, edge.step)) ||
        (self->options.invariant != NULL && hg_expr_is_const(get_invariant(self, edge.source), false)))
        return;
    const HgIndex *words = hg_intern_get_key(self->vectors, vector);
    self->key.count = 0;
    HG_EACH (channel, self->lossy_channels)
        if (!append_preimage(self, &model->channels.at[*channel], hg_step_get_transfer(edge.step, *channel),
                             read_word(&words)))
            return;
    self->operation_count += self->key.count;
    add_element(self, (Element){edge.source, intern_key(self)});
}

static void add_targets(Saturation *self, const HgExpr *target)
{
    const HgCoreGraph *graph = self->graph;
    for (HgIndex index = 0; index < graph->nodes.count; index++) {
        const HgCoreNode *node = &graph->nodes.at[index];
        hg_budget_charge(hg_arena_get_budget(self->arena), 1 + (int64_t)node->incoming.count);
        if (target->uses & HG_USES_EVENTS) {
            HG_EACH (edge, node->incoming)
                if (hg_step_satisfies(edge->step, target))
                    add_predecessor(self, *edge, 0);
            continue;
        }
        const HgExpr *specialized = hg_core_specialize(self->evaluator, index, target);
        self->is_target[index] = hg_expr_is_const(specialized, true);
        enqueue_minimal_elements(self, (Element){index, 0}, specialized);
    }
}

static const HgExpr *build_formula(HgArena *arena, const Saturation *self)
{
    const HgCoreGraph *graph = self->graph;
    const HgIndex vector_count = hg_intern_get_count(self->vectors);
    HgIndices *nodes = HG_NEW(self->arena, HgIndices, vector_count);
    for (HgIndex node = 0; node < graph->nodes.count; node++)
        HG_EACH (vector, self->antichains[node])
            HG_PUSH(self->arena, nodes[*vector], node);
    HgExprs cases = {0};
    for (HgIndex vector = 0; vector < vector_count; vector++) {
        if (nodes[vector].count == 0)
            continue;
        HgExprs conjuncts = {0};
        HG_PUSH(self->arena, conjuncts, hg_core_build_membership(arena, graph, nodes[vector]));
        append_subword_tests(arena, self, vector, &conjuncts);
        HG_PUSH(self->arena, cases, hg_build_conjunction(arena, conjuncts));
    }
    return hg_build_disjunction(arena, cases);
}

static bool has_failed(const Saturation *self)
{
    return self->is_inexact ||
           (self->options.max_operations > 0 && self->operation_count > self->options.max_operations);
}

const HgExpr *hg_build_predecessors(HgArena *arena, const HgCoreGraph *graph, HgPredecessorOptions options)
{
    HgArena *scratch = hg_arena_new_child(arena);
    Saturation self = {.arena = scratch,
                       .graph = graph,
                       .vectors = hg_intern_new(scratch, 0),
                       .antichains = HG_NEW(scratch, HgIndices, graph->nodes.count),
                       .options = options,
                       .is_target = HG_NEW(scratch, bool, graph->nodes.count),
                       .evaluator = hg_core_evaluator_new(scratch, graph),
                       .invariants = HG_NEW(scratch, const HgExpr *, graph->nodes.count)};
    for (HgIndex channel = 0; channel < graph->model->channels.count; channel++)
        if (graph->model->channels.at[channel].kind == HG_LOSSY)
            HG_PUSH(scratch, self.lossy_channels, channel);
    const size_t key_length = self.lossy_channels.count + 1;
    hg_intern(self.vectors, HG_NEW(scratch, HgIndex, key_length), key_length * sizeof(HgIndex));
    add_targets(&self, options.target);
    for (Element element; !has_failed(&self) && dequeue_element(&self, &element);) {
        hg_budget_charge(hg_arena_get_budget(scratch),
                         1 + (int64_t)graph->nodes.at[element.node].incoming.count / 8);
        if (is_subsumed(&self, element))
            continue;
        HG_EACH (edge, graph->nodes.at[element.node].incoming)
            add_predecessor(&self, *edge, element.vector);
    }
    const HgExpr *formula = has_failed(&self) ? NULL : build_formula(arena, &self);
    hg_arena_free(scratch);
    return formula;
}

const HgExpr *hg_build_can_reach(HgArena *arena, const HgCoreGraph *graph, const HgExpr *target)
{
    const HgExpr *predecessors = hg_build_predecessors(
        arena, graph,
        (HgPredecessorOptions){target, hg_expr_new_const(arena, true), .max_operations = MAX_OPERATIONS});
    return predecessors == NULL || (target->uses & HG_USES_EVENTS) ? predecessors
                                                                   : hg_build_or(arena, predecessors, target);
}
