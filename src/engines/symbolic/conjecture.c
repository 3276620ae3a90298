#include "engines/symbolic/conjecture.h"

#include "runtime/tuning.h"

#include <stdlib.h>

enum { MAX_BASE_SIZE = 4 };

typedef struct {
    HgConjunct conjunct;
    HgSampleColumn column;
} Candidate;

typedef HG_VECTOR(Candidate) Candidates;

/* A set of samples, as its non-zero blocks. */
typedef struct {
    uint32_t *positions;
    HgSampleBlock *blocks;
    size_t count;
} SampleSet;

typedef struct {
    HgArena *arena;
    const HgSampleMatrix *samples;
    HgFeatures features;
    size_t word_count, block_count;
    Candidates candidates; /* the conjuncts of the cube, then the values of the state */
    size_t cube_size;
    double min_support;
    /* The search: a base of conjuncts, the samples in each of its prefixes, and the best extension. */
    const Candidate *base[MAX_BASE_SIZE];
    SampleSet prefixes[MAX_BASE_SIZE + 1];
    int64_t remaining_work;
    Candidates best;
    double best_score;
} Conjecture;

static Candidate create_candidate(Conjecture *self, HgConjunct conjunct)
{
    const HgSignals values = self->features.at[conjunct.feature].values;
    if ((conjunct.values & (conjunct.values - 1)) == 0)
        return (Candidate){conjunct, hg_sample_matrix_get_column(
                                         self->samples, values.at[__builtin_ctzll(conjunct.values)])};
    /* The union of the fewer values: those allowed, or the others. */
    const uint64_t excluded = ~conjunct.values & hg_feature_get_domain(&self->features.at[conjunct.feature]);
    const bool is_complement = __builtin_popcountll(excluded) < __builtin_popcountll(conjunct.values);
    if (is_complement && __builtin_popcountll(excluded) == 1)
        return (Candidate){
            conjunct, hg_sample_matrix_get_column(self->samples, values.at[__builtin_ctzll(excluded)] ^ 1)};
    HgSampleBlock *blocks =
        (HgSampleBlock *)HG_NEW(self->arena, uint64_t, HG_BLOCK_WORDS * self->block_count);
    uint64_t sample_count = 0;
    for (uint64_t rest = is_complement ? excluded : conjunct.values; rest != 0; rest &= rest - 1) {
        const HgSampleColumn column =
            hg_sample_matrix_get_column(self->samples, values.at[__builtin_ctzll(rest)]);
        sample_count += column.sample_count;
        for (size_t i = 0; column.sample_count > 0 && i < self->block_count; i++)
            blocks[i] |= column.blocks[i] ^ column.complement;
        hg_budget_charge(hg_arena_get_budget(self->arena), (int64_t)self->block_count / 32);
    }
    return (Candidate){conjunct,
                       {blocks, -(uint64_t)is_complement,
                        is_complement ? 64 * self->word_count - sample_count : sample_count}};
}

static SampleSet create_set(Conjecture *self, size_t capacity)
{
    return (SampleSet){HG_NEW(self->arena, uint32_t, capacity),
                       (HgSampleBlock *)HG_NEW(self->arena, uint64_t, HG_BLOCK_WORDS * capacity), 0};
}

/* `result` may be `set`. */
static void intersect_set(Conjecture *self, const SampleSet *set, HgSampleColumn column, SampleSet *result)
{
    const SampleSet source = *set, target = *result;
    size_t count = 0;
    for (size_t i = 0; i < source.count; i++) {
        const uint32_t position = source.positions[i];
        const HgSampleBlock block = source.blocks[i] & (column.blocks[position] ^ column.complement);
        target.positions[count] = position;
        target.blocks[count] = block;
        count += HG_BLOCK_HAS_SAMPLE(block);
    }
    result->count = count;
    self->remaining_work -= (int64_t)source.count;
    hg_budget_charge(hg_arena_get_budget(self->arena), 1 + (int64_t)source.count / 16);
}

static bool is_disjoint(const SampleSet *set, HgSampleColumn column)
{
    for (size_t i = set->count; i-- > 0 && column.sample_count > 0;)
        if (HG_BLOCK_HAS_SAMPLE(set->blocks[i] & (column.blocks[set->positions[i]] ^ column.complement)))
            return false;
    return true;
}

/* The samples that are in all of `cube` but the conjunct `omitted`. */
static void intersect_others(Conjecture *self, Candidates cube, size_t omitted, SampleSet *result)
{
    const SampleSet *set = &self->prefixes[0];
    for (size_t i = cube.count; i-- > 0;) {
        if (i != omitted) {
            intersect_set(self, set, cube.at[i].column, result);
            set = result;
        }
    }
    if (set != result)
        intersect_set(self, set, hg_sample_matrix_get_column(self->samples, HG_SIGNAL_TRUE), result);
}

static int compare_frequencies(gconstpointer a, gconstpointer b)
{
    const Candidate *left = a, *right = b;
    if (left->column.sample_count != right->column.sample_count)
        return left->column.sample_count > right->column.sample_count ? -1 : 1;
    return left->conjunct.feature < right->conjunct.feature ? -1 : 1;
}

/* Drops conjuncts, the most frequent first, while no sample is in the rest. */
static Candidates minimize_cube(Conjecture *self, const Candidate *conjuncts, size_t count)
{
    Candidates cube = {HG_COPY(self->arena, Candidate, conjuncts, count), count, 0};
    qsort(cube.at, cube.count, sizeof *cube.at, compare_frequencies);
    /* suffixes[i]: the samples in all conjuncts from i on. The rare ones are last, so most are small. */
    SampleSet *suffixes = HG_NEW(self->arena, SampleSet, count + 1);
    suffixes[count] = self->prefixes[0];
    for (size_t i = count; i-- > 1;) {
        suffixes[i] = create_set(self, suffixes[i + 1].count);
        intersect_set(self, &suffixes[i + 1], cube.at[i].column, &suffixes[i]);
    }
    cube.count = 0;
    for (size_t i = 0; i < count; i++) {
        const SampleSet *others = &suffixes[i + 1];
        for (size_t kept = cube.count; kept-- > 0; others = &self->prefixes[1])
            intersect_set(self, others, cube.at[kept].column, &self->prefixes[1]);
        if (others->count > 0)
            cube.at[cube.count++] = cube.at[i];
    }
    return cube;
}

/* Scores each candidate that no sample of the base satisfies by the number of words that would if they were
 * independent. A subset of the cube outranks the others, since it excludes all of the cube. */
static void extend_base(Conjecture *self, size_t size)
{
    const SampleSet *set = &self->prefixes[size];
    enum { MAX_COUNTED_BLOCKS = 16 };
    const size_t stride = 1 + set->count / MAX_COUNTED_BLOCKS;
    double support = 0;
    for (size_t i = 0; i < set->count; i += stride)
        for (size_t word = 0; word < HG_BLOCK_WORDS; word++)
            support += (double)stride * __builtin_popcountll(set->blocks[i][word]);
    const double total = 64.0 * (double)self->word_count;
    self->remaining_work -= (int64_t)self->candidates.count;
    hg_budget_charge(hg_arena_get_budget(self->arena), (int64_t)self->candidates.count / 4);
    for (size_t i = 0; i < self->candidates.count; i++) {
        const Candidate *candidate = &self->candidates.at[i];
        double score = size == 0 ? total : support * (double)candidate->column.sample_count / total;
        if (i < self->cube_size &&
            (size == 0 || self->base[size - 1] < self->candidates.at + self->cube_size))
            score += total + self->min_support;
        if (score <= self->best_score)
            continue;
        if (!is_disjoint(set, candidate->column))
            continue;
        self->best_score = score;
        self->best.count = 0;
        for (size_t k = 0; k <= size; k++)
            HG_PUSH(self->arena, self->best, k < size ? *self->base[k] : *candidate);
    }
}

/* Tries each base that has `size` conjuncts, of which the last may be a value of the state if `end` allows.
 */
static void search_bases(Conjecture *self, size_t depth, size_t size, size_t first, size_t end)
{
    if (depth == size) {
        extend_base(self, size);
        return;
    }
    const bool is_last = depth + 1 == size;
    if (is_last && end > self->cube_size)
        first = self->cube_size;
    for (size_t i = first; i < (is_last ? end : self->cube_size) && self->remaining_work > 0; i++) {
        const Candidate *candidate = self->base[depth] = &self->candidates.at[i];
        if (i >= self->cube_size && candidate->column.sample_count > 32 * self->word_count)
            continue;
        intersect_set(self, &self->prefixes[depth], candidate->column, &self->prefixes[depth + 1]);
        if (self->prefixes[depth + 1].count > 0)
            search_bases(self, depth + 1, size, i + 1, end);
    }
}

/* The values of `allowed` that no gap separates from `values`. */
static uint64_t extend_interval(uint64_t values, uint64_t allowed)
{
    for (uint64_t previous = 0; values != previous; values |= (values << 1 | values >> 1) & allowed)
        previous = values;
    return values;
}

/* Adds to each conjunct the values that occur in no sample of the others; to a count, only adjacent ones. */
static HgFeatureCube widen_cube(Conjecture *self, Candidates cube)
{
    HgFeatureCube result = {0};
    for (size_t i = 0; i < cube.count; i++) {
        intersect_others(self, cube, i, &self->prefixes[1]);
        const HgIndex group = hg_conjunct_find_group(self->features, cube.at[i].conjunct);
        if (group != HG_NONE) {
            const Candidate any_member = create_candidate(self, (HgConjunct){group, 1 << true});
            if (is_disjoint(&self->prefixes[1], any_member.column))
                cube.at[i] = any_member;
        }
        HgConjunct conjunct = cube.at[i].conjunct;
        const HgFeature *feature = &self->features.at[conjunct.feature];
        for (size_t value = 0; value < feature->values.count; value++)
            if (!(conjunct.values >> value & 1) &&
                is_disjoint(&self->prefixes[1],
                            hg_sample_matrix_get_column(self->samples, feature->values.at[value])))
                conjunct.values |= UINT64_C(1) << value;
        if (feature->members.count > 0)
            conjunct.values = extend_interval(cube.at[i].conjunct.values, conjunct.values);
        if (conjunct.values != cube.at[i].conjunct.values)
            cube.at[i] = create_candidate(self, conjunct);
        if (conjunct.values != hg_feature_get_domain(feature))
            HG_PUSH(self->arena, result, conjunct);
    }
    return result;
}

/* No lemma needs a flag to be false, since flags only enable commands. But where no word is tracked, a false
 * flag says that a message was never sent, which makes lemmas shorter. */
static bool is_transient_absence(const HgSymbolicSystem *system, HgConjunct conjunct)
{
    const HgIndex feature = conjunct.feature;
    return conjunct.values == 1 << false && feature < system->variables.count &&
           system->variables.at[feature].flag.word.count > 0 &&
           hg_symbolic_system_tracks_words(system, system->variables.at[feature].flag.channel);
}

static Conjecture start_conjecture(HgArena *arena, const HgSampleMatrix *samples, HgFeatures features,
                                   HgFeatureCube cube)
{
    Conjecture self = {.arena = arena,
                       .samples = samples,
                       .features = features,
                       .word_count = hg_sample_matrix_count_words(samples),
                       .cube_size = cube.count};
    self.block_count = (self.word_count + HG_BLOCK_WORDS - 1) / HG_BLOCK_WORDS;
    for (size_t i = 0; i <= MAX_BASE_SIZE; i++)
        self.prefixes[i] = create_set(&self, self.block_count);
    memset(self.prefixes[0].blocks, 0xff, self.word_count * sizeof(uint64_t));
    for (; self.prefixes[0].count < self.block_count; self.prefixes[0].count++)
        self.prefixes[0].positions[self.prefixes[0].count] = (uint32_t)self.prefixes[0].count;
    HG_EACH (conjunct, cube)
        HG_PUSH(arena, self.candidates, create_candidate(&self, *conjunct));
    return self;
}

static Candidate create_state_candidate(Conjecture *self, const HgSimulation *state, HgIndex feature)
{
    return create_candidate(self, (HgConjunct){feature, UINT64_C(1) << hg_simulation_get_value(
                                                            state, &self->features.at[feature])});
}

HgFeatureCube hg_conjecture_cube(HgArena *arena, const HgSampleMatrix *samples, HgFeatures features,
                                 HgFeatureCube cube, const HgSimulation *state, uint32_t min_support)
{
    Conjecture self = start_conjecture(arena, samples, features, cube);
    const Candidates subcube = minimize_cube(&self, self.candidates.at, cube.count);
    for (HgIndex feature = 0; subcube.count > 2 && feature < features.count; feature++) {
        const Candidate candidate = create_state_candidate(&self, state, feature);
        if (candidate.column.sample_count < 64 * self.word_count &&
            !is_transient_absence(state->system, candidate.conjunct))
            HG_PUSH(arena, self.candidates, candidate);
    }
    self.best_score = self.min_support = min_support;
    self.remaining_work = HG_TUNED(hg_arena_get_budget(arena), induction_conjecture_work);
    for (size_t size = 0; size + 1 < subcube.count && size <= MAX_BASE_SIZE && self.best.count == 0; size++)
        search_bases(&self, 0, size, 0, self.cube_size);
    for (size_t size = 2; size + 2 < subcube.count && size <= MAX_BASE_SIZE && self.best.count == 0; size++)
        search_bases(&self, 0, size, 0, self.candidates.count);
    return widen_cube(&self,
                      self.best.count > 0 ? minimize_cube(&self, self.best.at, self.best.count) : subcube);
}

/* The indices of the conjuncts of `cube`, except the counts unless `includes_counts`. */
static HgIndexMask collect_indices(const Conjecture *self, Candidates cube, bool includes_counts)
{
    HgIndexMask indices = 0;
    HG_EACH (candidate, cube) {
        const HgIndexMask feature_indices = self->features.at[candidate->conjunct.feature].indices;
        indices |= feature_indices != UINT64_MAX || includes_counts ? feature_indices : 0;
    }
    return indices;
}

/* If no sample has all of `conjuncts`, a minimal part of them becomes the best, unless that is smaller. */
static void try_conjuncts(Conjecture *self, Candidates conjuncts)
{
    intersect_others(self, conjuncts, SIZE_MAX, &self->prefixes[1]);
    if (self->prefixes[1].count > 0)
        return;
    const Candidates cube = minimize_cube(self, conjuncts.at, conjuncts.count);
    if (self->best.count == 0 || cube.count < self->best.count)
        self->best = cube;
}

/* For each pair of `indices`, or the only one, offers the values of `state` that concern no other index. */
static void search_views(Conjecture *self, Candidates state, HgIndexMask indices)
{
    for (HgIndexMask first = indices; first != 0; first &= first - 1) {
        const HgIndexMask others = __builtin_popcountll(indices) == 1 ? indices : first & (first - 1);
        for (HgIndexMask second = others; second != 0; second &= second - 1) {
            const HgIndexMask view = (first & -first) | (second & -second);
            hg_budget_charge(hg_arena_get_budget(self->arena), (int64_t)state.count / 16);
            Candidates conjuncts = {0};
            HG_EACH (value, state)
                if ((self->features.at[value->conjunct.feature].indices & ~view) == 0)
                    HG_PUSH(self->arena, conjuncts, *value);
            try_conjuncts(self, conjuncts);
        }
    }
}

HgFeatureCube hg_conjecture_local_cube(HgArena *arena, const HgSampleMatrix *samples, HgFeatures features,
                                       HgFeatureCube cube, const HgSimulation *state)
{
    Conjecture self = start_conjecture(arena, samples, features, cube);
    const Candidates subcube = minimize_cube(&self, self.candidates.at, cube.count);
    if (__builtin_popcountll(collect_indices(&self, subcube, true)) <= 2)
        self.best = subcube;
    if (self.best.count > 0 && self.best.count <= 2)
        return widen_cube(&self, self.best);
    const size_t subcube_count = self.best.count;
    Candidates values = {0};
    for (HgIndex feature = 0; feature < features.count; feature++) {
        HG_PUSH(arena, values, create_state_candidate(&self, state, feature));
        if (!features.at[feature].is_group && features.at[feature].members.count > 0)
            try_conjuncts(
                &self, (Candidates){
                           (Candidate[]){values.at[feature], values.at[features.at[feature].counter]}, 2, 0});
    }
    if (self.best.count == subcube_count)
        search_views(&self, values, collect_indices(&self, subcube, false));
    if (self.best.count == 0)
        search_views(&self, values, collect_indices(&self, values, false));
    return widen_cube(&self, self.best);
}
