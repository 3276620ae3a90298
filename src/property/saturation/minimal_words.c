/* Enumerates the contents breadth-first as one word, with a separator after each channel, while a finite
 * observer automaton tracks the atoms of the formula. A word is pruned if one of its subwords reached the
 * same observer state, so the search terminates by Higman's lemma. */
#include "property/saturation/minimal_words.h"

#include "property/saturation/bounds.h"
#include "util/intern.h"

/* An observer's cells: how many channels are ended, then the length of each (as far as that matters),
 * then for each HAS how much of its word was seen, and for each MATCHES a flag for each state. */
enum { ENDED, FIRST_LENGTH };

typedef struct {
    const HgExpr *atom;
    uint32_t cell;
} ObservedAtom;

typedef struct {
    HgWord text;
    HgIndex observer, previous; /* the previous node with that observer */
} Node;

typedef struct {
    HgIntervalEvaluator evaluator;
    HgArena *arena;
    const HgModel *model;
    const HgExpr *formula;
    HgBasisReader *reader;
    HgIndices channels;
    uint32_t *length_caps;
    bool any_exact;
    uint64_t constants; /* their magnitudes, summed: no comparison tells longer lengths apart */
    HgIntern *atoms;
    HG_VECTOR(ObservedAtom) observed;
    uint32_t cell_count, *cells, *previous_cells;
    HgIntern *observers;
    HgIndices latest; /* node, for each observer */
    HG_VECTOR(Node) nodes;
    HG_VECTOR(HgWord) found;
    HG_VECTOR(HgLetter) text;
} Search;

static HgIndex find_channel(const Search *search, HgIndex channel)
{
    return hg_indices_find(search->channels.at, search->channels.count, channel);
}

static void collect_atoms(Search *search, const HgExpr *expr)
{
    hg_budget_charge(hg_arena_get_budget(search->arena), 1);
    if (expr->op == HG_OP_CONST)
        search->constants =
            MIN(search->constants + (uint64_t)MIN(ABS(MAX(expr->value, -INT32_MAX)), INT32_MAX), INT32_MAX);
    HG_EACH (operand, expr->args)
        collect_atoms(search, *operand);
    if (expr->op == HG_OP_LENGTH)
        search->length_caps[find_channel(search, expr->message.channels.first)] = 1;
    if ((expr->op == HG_OP_HAS || expr->op == HG_OP_MATCHES) &&
        hg_intern(search->atoms, &expr, sizeof expr) == search->observed.count) {
        HG_PUSH(search->arena, search->observed, (ObservedAtom){expr, search->cell_count});
        search->cell_count += expr->op == HG_OP_HAS ? 1 : expr->pattern->state_count;
    }
}

static HgInterval bound_pattern(const Search *search, const HgPattern *pattern, const uint32_t *states)
{
    const bool ended =
        find_channel(search, pattern->channels.first) + pattern->channels.count <= search->cells[ENDED];
    bool may = false;
    for (uint32_t state = 0; state < pattern->state_count; state++)
        may |= states[state] && (!ended || pattern->accepting[state]);
    return (HgInterval){ended && may, may};
}

static HgInterval bound_atom(HgIntervalEvaluator *evaluator, const HgExpr *atom)
{
    const Search *search = (Search *)evaluator;
    const HgIndex number = hg_intern_find(search->atoms, &atom, sizeof atom);
    if (atom->op == HG_OP_MATCHES)
        return bound_pattern(search, atom->pattern, search->cells + search->observed.at[number].cell);
    const HgIndex position = find_channel(search, atom->message.channels.first);
    const bool ended = position < search->cells[ENDED];
    if (atom->op == HG_OP_HAS) {
        const bool seen = search->cells[search->observed.at[number].cell] == atom->message.word.count;
        return (HgInterval){seen, seen || !ended};
    }
    const uint32_t length = search->cells[FIRST_LENGTH + position];
    const uint32_t capacity = search->model->channels.at[atom->message.channels.first].capacity;
    return (HgInterval){length,
                        ended && length < search->length_caps[position] ? length : MIN(atom->high, capacity)};
}

void hg_pattern_read_letter(const HgPattern *pattern, HgIndex channel, HgLetter letter,
                            const uint32_t *before, uint32_t *after)
{
    if (!hg_span_has(pattern->channels, channel) ||
        (letter == HG_SEPARATOR && !hg_span_has(pattern->channels, channel + 1)))
        return;
    memset(after, 0, pattern->state_count * sizeof *after);
    HG_EACH (edge, pattern->edges)
        after[edge->to] |= before[edge->from] && (edge->letter == letter || edge->letter == HG_WILDCARD);
}

static void observe_letter(Search *search, const uint32_t *before, HgLetter letter)
{
    uint32_t *cells = memcpy(search->cells, before, search->cell_count * sizeof *before);
    const uint32_t position = before[ENDED];
    const HgIndex channel = search->channels.at[position];
    if (letter == HG_SEPARATOR)
        cells[ENDED]++;
    else if (cells[FIRST_LENGTH + position] < search->length_caps[position])
        cells[FIRST_LENGTH + position]++;
    HG_EACH (observed, search->observed) {
        const HgExpr *atom = observed->atom;
        uint32_t *cell = &cells[observed->cell];
        if (atom->op == HG_OP_MATCHES)
            hg_pattern_read_letter(atom->pattern, channel, letter, before + observed->cell, cell);
        else if (atom->message.channels.first == channel && *cell < atom->message.word.count)
            *cell = letter == HG_SEPARATOR ? 0 : *cell + (atom->message.word.at[*cell] == letter);
    }
}

/* Whether every extension of the text covers contents already found. With equally many separators, the
 * subword order on texts is the subword order on each channel. */
static bool is_above_found(Search *search)
{
    const size_t length = search->text.count;
    for (size_t ended = search->cells[ENDED]; ended < search->channels.count; ended++)
        HG_PUSH(search->arena, search->text, HG_SEPARATOR);
    const HgWord whole = {search->text.at, (uint32_t)search->text.count};
    search->text.count = length;
    HG_EACH (found, search->found) {
        hg_budget_charge(hg_arena_get_budget(search->arena), 1);
        if (hg_is_subword(*found, whole))
            return true;
    }
    return false;
}

/* Enqueues `text`, whose observer state is `cells`, unless it is subsumed or cannot satisfy the formula. */
static void enqueue_text(Search *search)
{
    hg_budget_charge(hg_arena_get_budget(search->arena), 4 + search->cell_count);
    if (hg_compute_bounds(&search->evaluator, search->formula).high == 0)
        return;
    const HgIndex observer =
        hg_intern(search->observers, search->cells, search->cell_count * sizeof(uint32_t));
    if (observer == search->latest.count)
        HG_PUSH(search->arena, search->latest, HG_NONE);
    HgWord text = {search->text.at, (uint32_t)search->text.count};
    for (HgIndex node = search->latest.at[observer]; node != HG_NONE;
         node = search->nodes.at[node].previous) {
        hg_budget_charge(hg_arena_get_budget(search->arena), 1);
        if (hg_is_subword(search->nodes.at[node].text, text))
            return;
    }
    text.at = HG_COPY(search->arena, HgLetter, text.at, text.count);
    HG_PUSH(search->arena, search->nodes, (Node){text, observer, search->latest.at[observer]});
    search->latest.at[observer] = (HgIndex)search->nodes.count - 1;
}

static void append_letter(Search *search, const uint32_t *cells, size_t length, HgLetter letter)
{
    search->text.count = length;
    HG_PUSH(search->arena, search->text, letter);
    observe_letter(search, cells, letter);
    enqueue_text(search);
}

/* Whether the formula certainly holds if no further letter follows the text whose observer state is `cells`.
 */
static bool is_satisfied_without_letters(Search *search, const uint32_t *cells)
{
    memcpy(search->cells, cells, search->cell_count * sizeof *cells);
    while (search->cells[ENDED] < search->channels.count)
        observe_letter(search,
                       memcpy(search->previous_cells, search->cells, search->cell_count * sizeof *cells),
                       HG_SEPARATOR);
    return hg_compute_bounds(&search->evaluator, search->formula).low != 0;
}

static void expand_node(Search *search, HgWord text, const uint32_t *cells)
{
    const HgIndex index = search->channels.at[cells[ENDED]];
    const HgChannel *channel = &search->model->channels.at[index];
    uint32_t length = 0;
    while (length < text.count && text.at[text.count - 1 - length] != HG_SEPARATOR)
        length++;
    append_letter(search, cells, text.count, HG_SEPARATOR);
    if (length == channel->capacity || (!search->any_exact && is_satisfied_without_letters(search, cells)))
        return;
    const HgLetter first = hg_channel_is_multiset(channel) && length > 0 ? text.at[text.count - 1] : 0;
    hg_budget_charge(hg_arena_get_budget(search->arena), search->model->letter_count);
    for (HgLetter letter = first; letter < search->model->letter_count; letter++)
        if (search->reader->may_carry(search->reader, index, letter))
            append_letter(search, cells, text.count, letter);
}

static bool visit_basis_element(Search *search, HgWord text, HgCube cube)
{
    HgChannelConstraint *constraints = HG_NEW(search->arena, HgChannelConstraint, search->channels.count);
    uint32_t count = 0, start = 0, position = 0;
    for (uint32_t i = 0; i < text.count; i++) {
        if (text.at[i] != HG_SEPARATOR)
            continue;
        const HgIndex channel = search->channels.at[position++];
        if (i > start || hg_channel_is_bounded_reliable(&search->model->channels.at[channel]))
            constraints[count++] = (HgChannelConstraint){channel, {text.at + start, i - start}};
        start = i + 1;
    }
    if (!search->any_exact)
        HG_PUSH(search->arena, search->found, text);
    return search->reader->visit(search->reader, &(HgUpwardSet){cube, {constraints, count}});
}

static void build_observer(Search *search)
{
    hg_expr_list_channels(search->arena, search->formula, &search->channels);
    hg_indices_normalize(&search->channels);
    search->length_caps = HG_NEW(search->arena, uint32_t, search->channels.count);
    search->cell_count = FIRST_LENGTH + (uint32_t)search->channels.count;
    search->atoms = hg_intern_new(search->arena, sizeof(const HgExpr *));
    collect_atoms(search, search->formula);
    for (size_t i = 0; i < search->channels.count; i++) {
        /* At equal lengths a subword is equal, which is what an exact channel needs. */
        const HgChannel *channel = &search->model->channels.at[search->channels.at[i]];
        search->any_exact |= hg_channel_is_bounded_reliable(channel);
        search->length_caps[i] = hg_channel_is_bounded_reliable(channel)
                                     ? UINT32_MAX
                                     : search->length_caps[i] * ((uint32_t)search->constants + 2);
    }
    search->cells = HG_NEW(search->arena, uint32_t, search->cell_count);
    search->previous_cells = HG_NEW(search->arena, uint32_t, search->cell_count);
    HG_EACH (observed, search->observed)
        search->cells[observed->cell] = observed->atom->op == HG_OP_MATCHES;
    search->observers = hg_intern_new(search->arena, search->cell_count * sizeof(uint32_t));
}

bool hg_visit_minimal_words(HgArena *arena, const HgModel *model, const HgExpr *formula,
                            const HgValue *values, HgCube cube, HgBasisReader *reader)
{
    g_autoptr(HgArena) scratch = hg_arena_new_child(arena);
    Search search = {.evaluator = {values, bound_atom},
                     .arena = scratch,
                     .model = model,
                     .formula = formula,
                     .reader = reader};
    build_observer(&search);
    enqueue_text(&search);
    for (size_t next = 0; next < search.nodes.count; next++) {
        const Node node = search.nodes.at[next];
        const uint32_t *cells = hg_intern_get_key(search.observers, node.observer);
        search.text.count = 0;
        HG_APPEND(scratch, search.text, node.text);
        search.cells[ENDED] = cells[ENDED];
        if (is_above_found(&search))
            continue;
        if (cells[ENDED] < search.channels.count)
            expand_node(&search, node.text, cells);
        else if (!visit_basis_element(&search, node.text, cube))
            return false;
    }
    return true;
}
