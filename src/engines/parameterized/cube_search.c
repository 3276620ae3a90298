/* Implicit hitting sets. Each view that satisfies the current guess gives a conflict: the literals that it
 * violates. The next guess is a cheapest set that has a literal of each conflict. */
#include "engines/parameterized/cube_search.h"

enum { MAX_MATCHING_WORDS = 128, MAX_SEARCH_NODES = 1 << 16, MAX_CONFLICTS = 256 };

__extension__ typedef unsigned __int128 LiteralSet;

typedef struct {
    HgArena *arena;
    const HgViewMatrix *matrix;
    HgViewCube cube;
    const uint64_t *columns[HG_MAX_SEARCHED_LITERALS];
    LiteralSet conflicts[MAX_CONFLICTS];
    size_t conflict_count;
    int64_t remaining_nodes;
} CubeSearch;

static LiteralSet get_literal_bit(size_t index)
{
    return (LiteralSet)1 << index;
}

static size_t get_first_literal(LiteralSet set)
{
    return (uint64_t)set != 0 ? (size_t)__builtin_ctzll((uint64_t)set)
                              : 64 + (size_t)__builtin_ctzll((uint64_t)(set >> 64));
}

static int count_literals(LiteralSet set)
{
    return __builtin_popcountll((uint64_t)set) + __builtin_popcountll((uint64_t)(set >> 64));
}

/* Some views, as words of the matrix. */
typedef struct {
    uint32_t positions[MAX_MATCHING_WORDS];
    uint64_t words[MAX_MATCHING_WORDS];
    size_t count;
} RowSet;

static void list_matching_rows(const CubeSearch *self, LiteralSet guess, RowSet *rows)
{
    const uint64_t *columns[HG_MAX_SEARCHED_LITERALS];
    size_t column_count = 0;
    for (LiteralSet rest = guess; rest != 0; rest &= rest - 1)
        columns[column_count++] = self->columns[get_first_literal(rest)];
    const size_t row_count = self->matrix->row_count;
    size_t position = 0;
    for (rows->count = 0; 64 * position < row_count && rows->count < MAX_MATCHING_WORDS; position++) {
        uint64_t word = row_count - 64 * position >= 64 ? UINT64_MAX : (UINT64_C(1) << row_count % 64) - 1;
        for (size_t i = 0; i < column_count && word != 0; i++)
            word &= columns[i][position];
        rows->positions[rows->count] = (uint32_t)position;
        rows->words[rows->count] = word;
        rows->count += word != 0;
    }
    hg_budget_charge(hg_arena_get_budget(self->arena), 4 + (int64_t)position / 16);
}

/* False if no view satisfies `guess`. Otherwise records a conflict, as small as greedy choices make it. */
static bool add_conflict(CubeSearch *self, LiteralSet guess)
{
    RowSet rows;
    list_matching_rows(self, guess, &rows);
    if (rows.count == 0)
        return false;
    LiteralSet conflict = 0;
    for (size_t i = 0; i < self->cube.count; i++) {
        size_t count = 0;
        for (size_t j = 0; j < rows.count; j++) {
            const uint64_t word = rows.words[j] & self->columns[i][rows.positions[j]];
            if (word != 0) {
                rows.positions[count] = rows.positions[j];
                rows.words[count++] = word;
            }
        }
        conflict |= count == 0 ? get_literal_bit(i) : 0;
        rows.count = count == 0 ? rows.count : count;
    }
    self->conflicts[self->conflict_count++] = conflict;
    self->remaining_nodes = self->conflict_count < MAX_CONFLICTS ? self->remaining_nodes : 0;
    return true;
}

/* Extends `*guess`, by literals outside `excluded` that cost at most `max_cost`, to hit every conflict. */
static bool find_hitting_set(CubeSearch *self, LiteralSet *guess, LiteralSet excluded, uint32_t max_cost)
{
    LiteralSet smallest = 0;
    int smallest_count = INT32_MAX;
    self->remaining_nodes--;
    for (const LiteralSet *conflict = self->conflicts; conflict < self->conflicts + self->conflict_count;
         conflict++) {
        const int count = (*conflict & *guess) != 0 ? INT32_MAX : count_literals(*conflict & ~excluded);
        if (count < smallest_count) {
            smallest = *conflict & ~excluded;
            smallest_count = count;
            if (max_cost < 2)
                return false;
        }
    }
    if (smallest_count == INT32_MAX)
        return true;
    for (; smallest != 0 && self->remaining_nodes > 0; smallest &= smallest - 1) {
        const size_t index = get_first_literal(smallest);
        *guess |= get_literal_bit(index);
        if (self->cube.at[index].cost <= max_cost &&
            find_hitting_set(self, guess, excluded, max_cost - self->cube.at[index].cost))
            return true;
        *guess &= ~get_literal_bit(index);
        excluded |= get_literal_bit(index);
    }
    return false;
}

/* For when the exact search takes too long. */
static LiteralSet drop_literals(const CubeSearch *self, LiteralSet guess)
{
    RowSet rows;
    for (size_t i = self->cube.count; i-- > 0;) {
        list_matching_rows(self, guess & ~get_literal_bit(i), &rows);
        guess &= rows.count == 0 ? ~get_literal_bit(i) : guess;
    }
    return guess;
}

uint32_t hg_find_unsampled_subcube(HgArena *arena, const HgViewMatrix *matrix, HgViewCube cube,
                                   uint32_t cost_limit, HgViewCube *result)
{
    cube.count = MIN(cube.count, HG_MAX_SEARCHED_LITERALS);
    if (hg_view_matrix_find_row(matrix, cube, 0) != HG_NONE)
        return HG_NONE;
    CubeSearch self = {.arena = arena, .matrix = matrix, .cube = cube, .remaining_nodes = MAX_SEARCH_NODES};
    LiteralSet all = 0, guess = 0;
    for (size_t i = 0; i < cube.count; i++) {
        self.columns[i] = matrix->columns[matrix->features.at[cube.at[i].feature].first_column +
                                          __builtin_ctzll(cube.at[i].values)];
        all |= get_literal_bit(i);
    }
    for (uint32_t max_cost = 0; self.remaining_nodes > 0 && add_conflict(&self, guess);) {
        for (guess = 0; self.remaining_nodes > 0 && !find_hitting_set(&self, &guess, 0, max_cost);)
            if (++max_cost >= cost_limit)
                return HG_NONE;
    }
    hg_budget_charge(hg_arena_get_budget(arena), (MAX_SEARCH_NODES - self.remaining_nodes) / 2);
    guess = self.remaining_nodes > 0 ? guess : drop_literals(&self, all);
    HgViewCube subcube = {0};
    uint32_t cost = 0;
    for (; guess != 0; guess &= guess - 1) {
        HG_PUSH(arena, subcube, cube.at[get_first_literal(guess)]);
        cost += cube.at[get_first_literal(guess)].cost;
    }
    if (cost >= cost_limit)
        return HG_NONE;
    *result = subcube;
    return cost;
}

void hg_widen_cube(const HgViewMatrix *matrix, HgViewCube cube)
{
    HG_EACH (literal, cube) {
        const uint32_t value_count = matrix->features.at[literal->feature].value_count;
        uint64_t values = literal->values;
        for (HgIndex value = 0; value_count > 2 && value < value_count; value++) {
            literal->values = UINT64_C(1) << value;
            if ((values & literal->values) == 0 && (uint32_t)__builtin_popcountll(values) + 1 < value_count &&
                hg_view_matrix_find_row(matrix, cube, 0) == HG_NONE)
                values |= literal->values;
        }
        literal->values = values;
    }
}
