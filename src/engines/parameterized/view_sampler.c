/* The bits of a word are the walks. A walk that finds no new view restarts from a state that gave one. */
#include "engines/parameterized/view_sampler.h"

#include "engines/parameterized/member_circuit.h"
#include "util/bit_set.h"
#include "util/random.h"

enum {
    MAX_SAVED_STATES = 256,
    TUPLES_PER_STEP = 3,
    FIRINGS_PER_STEP = 80, /* over all walks */
    MAX_ROWS = 1 << 18,
    INITIAL_ATTEMPTS = 16,
};

typedef struct {
    uint64_t *words;
    uint64_t walks; /* that are worth continuing */
} SavedState;

typedef struct {
    HgViewSampler *sampler;
    const HgMemberCircuit *circuit;
    const HgFol **view_bits[HG_MAX_LEMMA_VARIABLES]; /* by the number of a tuple; NULL until it is used */

    uint64_t *words, *buffer;
    uint64_t started_walks, recent_walks[3];
    HG_VECTOR(SavedState) saved;
    size_t initial_count, save_count;
    uint32_t idle_step_count; /* since the last new view */
} Member;

struct HgViewSampler {
    HgArena *arena;
    const HgTemplateSystem *system;
    HgViewMatrix *const *matrices;
    uint32_t matrix_count;
    bool ignores_thresholds;
    uint64_t random_state;
    HG_VECTOR(Member *) members;
    uint64_t *block, *rows; /* for transposing */
};

static size_t generate_index(HgViewSampler *sampler, size_t limit)
{
    return (size_t)((hg_random_draw_word(&sampler->random_state) >> 32) * limit >> 32);
}

static uint64_t get_word(const uint64_t *words, HgFol formula)
{
    return words[formula / 2] ^ -(uint64_t)(formula & 1);
}

static void evaluate_gates(uint64_t *words, HgIndices gates)
{
    for (size_t position = 0; position < gates.count; position += 2 + gates.at[position + 1]) {
        const HgIndex *gate = gates.at + position;
        uint64_t word = UINT64_MAX;
        for (HgIndex i = 0; i < gate[1]; i++)
            word &= get_word(words, gate[2 + i]);
        words[gate[0]] = word;
    }
}

/* Returns those of `walks` in which it was enabled. */
static uint64_t fire_command(Member *member, const HgCompiledCommand *command, uint64_t walks)
{
    uint64_t *words = member->words;
    evaluate_gates(words, command->guard_gates);
    walks &= get_word(words, command->guard);
    hg_budget_charge(hg_arena_get_budget(member->sampler->arena),
                     1 + (int64_t)command->guard_gates.count / 32);
    if (walks == 0)
        return 0;
    evaluate_gates(words, command->update_gates);
    for (size_t i = 0; i < command->updates.count; i++)
        member->buffer[i] = get_word(words, command->updates.at[i].value);
    for (size_t i = 0; i < command->updates.count; i++)
        words[command->updates.at[i].node] ^=
            (words[command->updates.at[i].node] ^ member->buffer[i]) & walks;
    return walks;
}

static void generate_inputs(Member *member)
{
    uint64_t *words = member->words + member->circuit->state_end;
    HG_EACH (size, member->circuit->input_groups) {
        uint64_t remaining = UINT64_MAX;
        for (size_t i = 0, first = generate_index(member->sampler, *size); i < *size; i++) {
            words[(first + i) % *size] =
                i > 0 && i + 1 == *size ? remaining
                                        : remaining & hg_random_draw_word(&member->sampler->random_state);
            remaining &= ~words[(first + i) % *size];
        }
        words += *size;
    }
    HG_EACH (flag, member->circuit->flags)
        member->words[*flag] = hg_random_draw_word(&member->sampler->random_state);
}

static void save_state(Member *member, uint64_t walks)
{
    if (walks == 0)
        return;
    const size_t slot = member->save_count < MAX_SAVED_STATES
                            ? member->save_count
                            : member->initial_count +
                                  generate_index(member->sampler, MAX_SAVED_STATES - member->initial_count);
    if (member->save_count++ < MAX_SAVED_STATES)
        HG_PUSH(member->sampler->arena, member->saved,
                {HG_NEW(member->sampler->arena, uint64_t, member->circuit->state_end), 0});
    memcpy(member->saved.at[slot].words, member->words, member->circuit->state_end * sizeof(uint64_t));
    member->saved.at[slot].walks = walks;
}

static uint64_t rotate_word(uint64_t word, size_t distance)
{
    return word << distance | word >> (-distance & 63);
}

/* Restarts some of `walks`, and returns which. */
static uint64_t restore_state(Member *member, uint64_t walks)
{
    HgViewSampler *sampler = member->sampler;
    const SavedState *saved = &member->saved.at[generate_index(
        sampler, generate_index(sampler, 8) == 0 ? member->initial_count : member->saved.count)];
    const size_t distance = generate_index(sampler, 64);
    walks &= rotate_word(saved->walks, distance);
    for (HgIndex i = 1; i < member->circuit->state_end && walks != 0; i++)
        member->words[i] ^= (member->words[i] ^ rotate_word(saved->words[i], distance)) & walks;
    member->started_walks |= walks;
    member->recent_walks[0] |= walks;
    return walks;
}

/* The bits of a random tuple of distinct indices. */
static const HgFol *generate_view(Member *member, const HgViewMatrix *matrix)
{
    HgViewSampler *sampler = member->sampler;
    const size_t count = member->circuit->indices.count, length = matrix->variable_count;
    size_t tuple_count = 1;
    for (size_t i = 0; i < length; i++)
        tuple_count *= count;
    const HgFol ***cache = &member->view_bits[length - 1];
    if (*cache == NULL)
        *cache = HG_NEW(sampler->arena, const HgFol *, tuple_count);
    for (;;) {
        const size_t number = generate_index(sampler, tuple_count);
        HgFolTerm tuple[HG_MAX_LEMMA_VARIABLES];
        if ((*cache)[number] != NULL)
            return (*cache)[number];
        hg_fol_select_tuple(member->circuit->indices.at, count, length, number, tuple);
        if (!hg_fol_terms_are_distinct(tuple, length))
            continue;
        const HgFolEnvironment environment = hg_member_create_environment(member->circuit, tuple, length);
        return (*cache)[number] =
                   hg_view_matrix_build_bits(matrix, sampler->system, member->circuit->store, &environment);
    }
}

/* Returns those of `walks` whose view is new. */
static uint64_t record_views(Member *member, HgViewMatrix *matrix, const HgFol *bits, uint64_t walks)
{
    HgViewSampler *sampler = member->sampler;
    const size_t width = hg_view_matrix_count_row_words(matrix);
    for (size_t word = 0; word < width; word++) {
        for (size_t i = 0; i < 64; i++)
            sampler->block[i] =
                64 * word + i < matrix->bit_count ? get_word(member->words, bits[64 * word + i]) : 0;
        hg_transpose_bits(sampler->block);
        for (size_t walk = 0; walk < 64; walk++)
            sampler->rows[walk * width + word] = sampler->block[walk];
    }
    hg_budget_charge(hg_arena_get_budget(sampler->arena), 32 + 16 * (int64_t)width);
    uint64_t new_walks = 0;
    for (; walks != 0; walks &= walks - 1)
        if (hg_view_matrix_add_row(matrix, sampler->rows + (size_t)__builtin_ctzll(walks) * width))
            new_walks |= walks & -walks;
    return new_walks;
}

static uint64_t record_state(Member *member, uint64_t walks)
{
    HgViewSampler *sampler = member->sampler;
    uint64_t new_walks = 0;
    for (size_t length = 1; length <= MIN(sampler->matrix_count, member->circuit->indices.count); length++) {
        HgViewMatrix *matrix = sampler->matrices[length - 1];
        const HgFol *previous = NULL;
        for (size_t i = 0;
             i < (length == sampler->matrix_count ? TUPLES_PER_STEP : 1) && matrix->row_count < MAX_ROWS;
             i++) {
            const HgFol *bits = generate_view(member, matrix);
            new_walks |= bits != previous ? record_views(member, matrix, bits, walks) : 0;
            previous = bits;
        }
    }
    return new_walks;
}

static bool take_step(Member *member)
{
    HgViewSampler *sampler = member->sampler;
    uint64_t *recent = member->recent_walks;
    uint64_t stale = ~member->started_walks |
                     (~(recent[0] | recent[1] | recent[2]) & hg_random_draw_word(&sampler->random_state) &
                      hg_random_draw_word(&sampler->random_state));
    memmove(recent + 1, recent, 2 * sizeof *recent);
    recent[0] = 0;
    for (int attempt = 0; attempt < 3 && stale != 0; attempt++)
        stale &= ~restore_state(member, stale);
    generate_inputs(member);
    const bool reaches_target = fire_command(member, &member->circuit->target, member->started_walks) != 0;
    uint64_t moved = 0;
    for (size_t i = 0, firings = 0; i < 2 * member->circuit->commands.count && firings < FIRINGS_PER_STEP;
         i++) {
        const uint64_t fired = fire_command(
            member, &member->circuit->commands.at[generate_index(sampler, member->circuit->commands.count)],
            member->started_walks & hg_random_draw_word(&sampler->random_state));
        firings += (size_t)__builtin_popcountll(fired);
        moved |= fired;
    }
    const uint64_t new_walks = record_state(member, moved);
    recent[0] |= new_walks;
    member->idle_step_count = new_walks != 0 ? 0 : member->idle_step_count + 1;
    save_state(member, new_walks);
    return !reaches_target;
}

static void add_member(HgViewSampler *sampler, int32_t last, HgIndex offset)
{
    HgArena *arena = sampler->arena;
    const HgMemberCircuit *circuit =
        hg_member_circuit_new(arena, sampler->system, last, offset, sampler->ignores_thresholds);
    Member *member = HG_NEW(arena, Member, 1);
    *member = (Member){.sampler = sampler,
                       .circuit = circuit,
                       .words = HG_NEW(arena, uint64_t, circuit->store->nodes.count),
                       .buffer = HG_NEW(arena, uint64_t, circuit->state_end)};
    member->words[0] = UINT64_MAX;
    for (int attempt = 0; attempt < (member->circuit->input_groups.count > 0 ? INITIAL_ATTEMPTS : 1);
         attempt++) {
        generate_inputs(member);
        const uint64_t walks = fire_command(member, &member->circuit->initial, UINT64_MAX);
        for (int i = 0; i < TUPLES_PER_STEP; i++)
            record_state(member, walks);
        save_state(member, walks);
    }
    member->initial_count = member->saved.count;
    if (member->initial_count > 0)
        HG_PUSH(arena, sampler->members, member);
}

HgViewSampler *hg_view_sampler_new(HgArena *arena, const HgTemplateSystem *system,
                                   HgViewMatrix *const *matrices, uint32_t matrix_count,
                                   bool ignores_thresholds)
{
    HgViewSampler *sampler = HG_NEW(arena, HgViewSampler, 1);
    *sampler = (HgViewSampler){
        arena,
        system,
        matrices,
        matrix_count,
        ignores_thresholds,
        .block = HG_NEW(arena, uint64_t, 64),
        .rows = HG_NEW(arena, uint64_t, 64 * hg_view_matrix_count_row_words(matrices[matrix_count - 1]))};
    const int32_t first = system->store->first;
    /* Where nothing depends on the size, the members below the family's first cover their views soonest. */
    if (!system->is_ordered && (ignores_thresholds || system->thresholds.count == 0)) {
        const size_t size = matrix_count + system->fixed_terms.count / 2;
        for (size_t extra = 0; extra < 2; extra++)
            add_member(sampler, first + (int32_t)(size + extra) - 1, 0);
        return sampler;
    }
    const int64_t max_size = matrix_count + (system->has_successor || system->fixed_terms.count > 0 ? 3 : 1);
    for (HgIndex offset = 0; offset < 2 || hg_quasi_evaluate(&system->size, offset) <= max_size; offset++)
        add_member(sampler, (int32_t)hg_quasi_evaluate(&system->last, offset), offset);
    return sampler;
}

bool hg_view_sampler_run(HgViewSampler *sampler, uint32_t step_count)
{
    HG_EACH (member, sampler->members) {
        (*member)->idle_step_count = 0;
        for (uint32_t step = 0; step < step_count && (*member)->idle_step_count <= step_count / 4; step++)
            if (!take_step(*member))
                return false;
    }
    return true;
}
