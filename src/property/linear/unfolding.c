#include "property/linear/unfolding.h"

#include "property/linear/affine_path.h"

/* The markers of a channel divide it into segments, numbered from its head. */
enum { MAX_MARKERS = 3, MAX_SEGMENTS = MAX_MARKERS + 1 };

/* The unfolded dimension `indicator` is 1 in this location. The next ones stand for `variables`, which are
 * sorted local dimensions. */
typedef struct {
    HgIndex indicator;
    HgIndices variables;
    int64_t
        *constants; /* for each variable: its value on every entry so far, or HG_INFINITY if they differ */
} Location;

/* Cases are evaluated over the *local* dimensions: those of the base, and then MAX_SEGMENTS for each of them,
 * of which only the counts' are used. The key of a location has the value of each slot of the partition, and
 * then MAX_MARKERS entries for each channel, padded with HG_NONE. */
struct HgUnfolding {
    HgArena *arena;
    const HgLinearSystem *base;
    HgLinearInvariants invariants;
    HgLinearPartition partition;
    HgLinearSystem local, unfolded;
    HgIndices *counts; /* for each channel, the dimensions of its letters that are no markers */
    HgIntern *keys;
    size_t key_size;
    HG_VECTOR(Location) locations;
    HgIndices successors; /* for each transition, the indicator of the location that it enters */
    HgIndex rejected_marker;
    bool has_lost_constant;

    /* The current case */
    HgAffinePath path;
    HgIndex *key;     /* as changed by the case so far */
    HgAffine *values; /* likewise, for each local dimension that is a variable */
};

HgIndices hg_unfolding_list_marker_candidates(HgArena *arena, const HgLinearSystem *base)
{
    const HgIndex *channels = base->count_channels;
    HgIndices candidates = {0};
    for (HgIndex dimension = 0; dimension < base->ranges.count; dimension++) {
        const HgChannel *channel =
            channels[dimension] != HG_NONE ? &base->model->channels.at[channels[dimension]] : NULL;
        if (channel != NULL && channel->storage == HG_STORAGE_FIFO && !channel->duplicating)
            HG_PUSH(arena, candidates, dimension);
    }
    return candidates;
}

static HgIndex get_segment_dimension(const HgUnfolding *self, HgIndex count, uint32_t segment)
{
    return (HgIndex)self->base->ranges.count + count * MAX_SEGMENTS + segment;
}

static HgIndex *get_markers(const HgUnfolding *self, HgIndex channel)
{
    return self->key + self->partition.slots.count + (size_t)channel * MAX_MARKERS;
}

/* The position of `marker` in `channel`; or, if it is absent, the number of markers there. */
static uint32_t find_marker(const HgUnfolding *self, HgIndex channel, HgIndex marker)
{
    const HgIndex *markers = get_markers(self, channel);
    uint32_t position = 0;
    while (position < MAX_MARKERS && markers[position] != HG_NONE && markers[position] != marker)
        position++;
    return position;
}

static uint32_t count_markers(const HgUnfolding *self, HgIndex channel)
{
    return find_marker(self, channel, HG_NONE);
}

static HgAffine *get_segments(const HgUnfolding *self, HgIndex count)
{
    return &self->values[get_segment_dimension(self, count, 0)];
}

static void add_count(HgUnfolding *self, HgIndex count, int64_t factor)
{
    for (uint32_t segment = 0; segment < MAX_SEGMENTS; segment++)
        hg_affine_add(&self->path.sum, get_segments(self, count)[segment], factor);
}

/* Adds factor * dimension to the sum of the path, for a dimension of the base. */
static void add_base_term(HgUnfolding *self, HgIndex dimension, int64_t factor)
{
    const size_t length_index = dimension - self->base->model->slots.count;
    if (length_index < self->base->model->channels.count) {
        const HgIndex channel = (HgIndex)length_index;
        hg_affine_add_term(&self->path.sum, HG_NONE, (HgWideInteger)factor * count_markers(self, channel));
        HG_EACH (count, self->counts[channel])
            add_count(self, *count, factor);
    } else if (HG_CONTAINS(self->partition.markers, dimension)) {
        const HgIndex channel = self->base->count_channels[dimension];
        if (find_marker(self, channel, dimension) < count_markers(self, channel))
            hg_affine_add_term(&self->path.sum, HG_NONE, factor);
    } else if (dimension >= self->base->first_count) {
        add_count(self, dimension, factor);
    } else {
        hg_affine_add_term(&self->path.sum, dimension, factor);
    }
}

static void add_base_form(HgUnfolding *self, HgAffine form)
{
    hg_affine_add_term(&self->path.sum, HG_NONE, form.constant);
    HG_EACH (term, form.terms)
        add_base_term(self, term->dimension, term->factor);
}

/* Assumes that the sum of the path, plus `constant`, is not negative. */
static void assume_sum(HgUnfolding *self, int64_t constant)
{
    hg_affine_add_term(&self->path.sum, HG_NONE, constant);
    hg_affine_path_assume(&self->path, hg_affine_path_take_sum(&self->path));
}

static void assume_case(HgUnfolding *self, const HgLinearCase *base_case)
{
    HG_EACH (range, base_case->box.overrides) {
        add_base_term(self, range->dimension, 1);
        assume_sum(self, -range->low);
        if (range->high == HG_INFINITY)
            continue;
        add_base_term(self, range->dimension, -1);
        assume_sum(self, range->high);
    }
    HG_EACH (constraint, base_case->constraints) {
        add_base_form(self, *constraint);
        assume_sum(self, 0);
    }
    HG_EACH (invariant, self->invariants) {
        const HgDimensionRange range = invariant->slot != HG_NONE
                                           ? hg_affine_path_get_range(&self->path, invariant->slot)
                                           : (HgDimensionRange){HG_NONE, invariant->value, invariant->value};
        if (range.low != invariant->value || range.high != invariant->value)
            continue;
        add_base_form(self, invariant->form);
        assume_sum(self, 0);
    }
}

static void change_segment(HgUnfolding *self, HgAffine *segment, int64_t change)
{
    hg_affine_add(&self->path.sum, *segment, 1);
    hg_affine_add_term(&self->path.sum, HG_NONE, change);
    *segment = hg_affine_path_take_sum(&self->path);
}

/* Joins the segments on both sides of the marker. */
static void remove_marker(HgUnfolding *self, HgIndex channel, uint32_t position)
{
    HgIndex *markers = get_markers(self, channel);
    memmove(markers + position, markers + position + 1, (MAX_MARKERS - 1 - position) * sizeof *markers);
    markers[MAX_MARKERS - 1] = HG_NONE;
    HG_EACH (count, self->counts[channel]) {
        HgAffine *segments = get_segments(self, *count) + position;
        hg_affine_add(&self->path.sum, segments[1], 1);
        change_segment(self, &segments[0], 0);
        memmove(segments + 1, segments + 2, (MAX_SEGMENTS - 2 - position) * sizeof *segments);
        get_segments(self, *count)[MAX_SEGMENTS - 1] = (HgAffine){0};
    }
}

/* A receive takes the head, since each loss is a transition of its own. */
static void remove_letter(HgUnfolding *self, HgLinearAccess access)
{
    const HgIndex channel = self->base->count_channels[access.count];
    const bool is_loss = access.kind == HG_LINEAR_LOSS;
    if (!HG_CONTAINS(self->partition.markers, access.count)) {
        HgAffine *segment =
            get_segments(self, access.count) +
            hg_affine_path_choose_branch(&self->path, is_loss ? count_markers(self, channel) + 1 : 1);
        hg_affine_add(&self->path.sum, *segment, 1);
        assume_sum(self, -1);
        change_segment(self, segment,
                       is_loss || !self->base->model->channels.at[channel].duplicating ? -1 : 0);
        return;
    }
    const uint32_t position = find_marker(self, channel, access.count);
    self->path.is_infeasible |= position == count_markers(self, channel) || (position > 0 && !is_loss);
    for (size_t i = 0; !is_loss && i < self->counts[channel].count; i++) {
        hg_affine_add(&self->path.sum, get_segments(self, self->counts[channel].at[i])[0], -1);
        assume_sum(self, 0);
    }
    if (!self->path.is_infeasible)
        remove_marker(self, channel, position);
}

static void append_letter(HgUnfolding *self, HgIndex count)
{
    const HgIndex channel = self->base->count_channels[count];
    const uint32_t marker_count = count_markers(self, channel);
    if (!HG_CONTAINS(self->partition.markers, count))
        change_segment(self, &get_segments(self, count)[marker_count], 1);
    else if (marker_count < MAX_MARKERS && find_marker(self, channel, count) == marker_count)
        get_markers(self, channel)[marker_count] = count;
    else
        self->rejected_marker = count;
}

static void apply_accesses(HgUnfolding *self, const HgLinearCase *base_case, bool are_sends)
{
    for (size_t i = 0; i < base_case->accesses.count && !self->path.is_infeasible; i++) {
        const HgLinearAccess access = base_case->accesses.at[i];
        if (are_sends && access.kind == HG_LINEAR_SEND)
            append_letter(self, access.count);
        else if (!are_sends && access.kind != HG_LINEAR_SEND)
            remove_letter(self, access);
    }
}

/* The index of the location with self->key, which is added if it is new. */
static HgIndex intern_location(HgUnfolding *self)
{
    const HgIndex index = hg_intern(self->keys, self->key, self->key_size);
    if (index < self->locations.count)
        return index;
    const HgModel *model = self->base->model;
    Location location = {(HgIndex)self->unfolded.ranges.count, {0}, NULL};
    for (HgIndex slot = 0; slot < model->slots.count; slot++) {
        if (HG_CONTAINS(self->partition.slots, slot))
            continue;
        HG_PUSH(self->arena, location.variables, slot);
        const HgType *type = &model->slots.at[slot].type;
        if (self->base->first_indicators[slot] != HG_NONE)
            hg_span_append(
                self->arena,
                (HgSpan){self->base->first_indicators[slot], (HgIndex)(type->high - type->low + 1)},
                &location.variables);
    }
    for (HgIndex channel = 0; channel < model->channels.count; channel++)
        HG_EACH (count, self->counts[channel])
            hg_span_append(self->arena,
                           (HgSpan){get_segment_dimension(self, *count, 0), count_markers(self, channel) + 1},
                           &location.variables);
    hg_indices_normalize(&location.variables);
    for (size_t i = 0; i <= location.variables.count; i++)
        HG_PUSH(self->arena, self->unfolded.ranges, {(HgIndex)self->unfolded.ranges.count, 0, 0});
    HG_PUSH(self->arena, self->locations, location);
    return index;
}

/* Constant propagation: joins self->values into the constants of `location`. */
static void join_constants(HgUnfolding *self, Location *location)
{
    const bool is_first = location->constants == NULL;
    if (is_first)
        location->constants = HG_NEW(self->arena, int64_t, location->variables.count);
    for (size_t i = 0; i < location->variables.count; i++) {
        hg_affine_add(&self->path.sum, self->values[location->variables.at[i]], 1);
        const HgAffine value = hg_affine_path_take_sum(&self->path);
        const int64_t constant = value.terms.count == 0 ? value.constant : HG_INFINITY;
        if (is_first) {
            location->constants[i] = constant;
        } else if (location->constants[i] != constant && location->constants[i] != HG_INFINITY) {
            location->constants[i] = HG_INFINITY;
            self->has_lost_constant = true;
        }
    }
}

static void fix_slots(HgUnfolding *self)
{
    for (size_t i = 0; i < self->partition.slots.count; i++) {
        const HgIndex slot = self->partition.slots.at[i];
        const HgType *type = &self->base->model->slots.at[slot].type;
        const HgValue value = (HgValue)self->key[i];
        hg_affine_path_restrict(&self->path, slot, value, value);
        for (int64_t other = type->low; self->base->first_indicators[slot] != HG_NONE && other <= type->high;
             other++)
            hg_affine_path_restrict(&self->path, hg_linear_system_get_indicator(self->base, slot, other),
                                    other == value, other == value);
    }
}

/* Starts a path through `base_case` in a location, up to its sends. */
static void enter_case(HgUnfolding *self, HgIndex location, const HgLinearCase *base_case)
{
    memcpy(self->key, hg_intern_get_key(self->keys, location), self->key_size);
    memset(self->values, 0, self->local.ranges.count * sizeof *self->values);
    hg_budget_charge(hg_arena_get_budget(self->arena), (int64_t)self->local.ranges.count / 16);
    fix_slots(self);
    const Location *source = &self->locations.at[location];
    for (size_t i = 0; i < source->variables.count; i++) {
        const HgIndex variable = source->variables.at[i];
        if (source->constants[i] != HG_INFINITY)
            hg_affine_path_restrict(&self->path, variable, source->constants[i], source->constants[i]);
        hg_affine_add_term(&self->path.sum, variable, 1);
        self->values[variable] = hg_affine_path_take_sum(&self->path);
    }
    assume_case(self, base_case);
}

/* Takes the sum of the path, over the variables of `location`, as a form over unfolded dimensions. */
static HgAffine take_unfolded_form(HgUnfolding *self, const Location *location)
{
    const HgAffine form = hg_affine_path_take_sum(&self->path);
    hg_affine_add_term(&self->path.sum, HG_NONE, form.constant);
    HG_EACH (term, form.terms)
        hg_affine_add_term(
            &self->path.sum,
            location->indicator + 1 +
                hg_indices_find(location->variables.at, location->variables.count, term->dimension),
            term->factor);
    return hg_affine_copy(self->arena, hg_affine_take(&self->path.sum));
}

static HgLinearCase build_case(HgUnfolding *self, const Location *location)
{
    HgDimensionRange *ranges = HG_NEW(self->arena, HgDimensionRange, location->variables.count + 1);
    ranges[0] = (HgDimensionRange){location->indicator, 1, 1};
    for (HgIndex i = 1; i <= location->variables.count; i++) {
        ranges[i] = hg_affine_path_get_range(&self->path, location->variables.at[i - 1]);
        ranges[i].dimension = location->indicator + i;
    }
    HgLinearCase result = {
        .box = {self->unfolded.ranges.at, {ranges, (uint32_t)location->variables.count + 1}}};
    HG_EACH (constraint, self->path.constraints) {
        hg_affine_add(&self->path.sum, *constraint, 1);
        HG_PUSH(self->arena, result.constraints, take_unfolded_form(self, location));
    }
    return result;
}

/* Takes the sum of the path as the increment of an unfolded dimension. */
static void add_increment(HgUnfolding *self, HgLinearCase *transition, const Location *source,
                          HgIndex dimension)
{
    const HgAffine form = take_unfolded_form(self, source);
    if (form.terms.count > 0 || form.constant != 0)
        HG_PUSH(self->arena, transition->increments, {dimension, form});
}

static void add_transition(HgUnfolding *self, HgIndex source_index, const HgLinearCase *base_case)
{
    HgAffinePath *path = &self->path;
    enter_case(self, source_index, base_case);
    HG_EACH (increment, base_case->increments) {
        const HgIndex dimension = increment->dimension;
        if (dimension >= self->base->model->slots.count &&
            !hg_linear_system_is_indicator(self->base, dimension))
            continue;
        add_base_form(self, increment->form);
        hg_affine_add_term(&path->sum, dimension, 1);
        self->values[dimension] = hg_affine_path_take_sum(path);
        const HgIndex index =
            hg_indices_find(self->partition.slots.at, self->partition.slots.count, dimension);
        if (index == HG_NONE)
            continue;
        const int64_t value = hg_affine_path_concretize(path, self->values[dimension]);
        path->is_infeasible |=
            value < self->base->ranges.at[dimension].low || value > self->base->ranges.at[dimension].high;
        self->key[index] = (HgIndex)value;
    }
    apply_accesses(self, base_case, false);
    apply_accesses(self, base_case, true);
    if (path->is_infeasible || self->rejected_marker != HG_NONE)
        return;
    const HgIndex target_index = intern_location(self);
    join_constants(self, &self->locations.at[target_index]);
    const Location *source = &self->locations.at[source_index], *target = &self->locations.at[target_index];
    HgLinearCase transition = build_case(self, source);
    transition.reset = HG_LINEAR_TOTAL_RESET;
    for (size_t i = 0; i < source->variables.count; i++)
        if (source->constants[i] == HG_INFINITY)
            transition.reset = base_case->reset;
    for (HgIndex i = 0; source != target && i <= source->variables.count; i++) {
        hg_affine_add_term(&path->sum, i > 0 ? source->variables.at[i - 1] : HG_NONE, -1);
        add_increment(self, &transition, source, source->indicator + i);
    }
    for (HgIndex i = 0; i <= target->variables.count; i++) {
        hg_affine_add(&path->sum,
                      i > 0 ? self->values[target->variables.at[i - 1]] : (HgAffine){.constant = 1}, 1);
        if (source == target)
            hg_affine_add_term(&path->sum, i > 0 ? source->variables.at[i - 1] : HG_NONE, -1);
        add_increment(self, &transition, source, target->indicator + i);
    }
    HG_PUSH(self->arena, self->unfolded.transitions, transition);
    HG_PUSH(self->arena, self->successors, target->indicator);
}

static bool add_initial_case(HgUnfolding *self)
{
    const HgLinearCase *initial = &self->base->transitions.at[0];
    const HgModel *model = self->base->model;
    memset(self->key, 0xff, self->key_size);
    for (size_t i = 0; i < self->partition.slots.count; i++) {
        const HgDimensionRange range = hg_box_get_range(&initial->box, self->partition.slots.at[i]);
        if (range.low != range.high)
            return false;
        self->key[i] = (HgIndex)range.low;
    }
    for (HgIndex channel = 0; channel < model->channels.count; channel++)
        HG_EACH (letter, model->channels.at[channel].initial)
            append_letter(self, hg_linear_system_find_count(self->base, channel, *letter));
    intern_location(self);
    fix_slots(self);
    assume_case(self, initial);
    HG_EACH (variable, self->locations.at[0].variables) {
        HgAffine *value = &self->values[*variable];
        if (*variable >= self->base->ranges.count)
            hg_affine_path_restrict(&self->path, *variable, value->constant, value->constant);
        hg_affine_add_term(&self->path.sum, *variable, 1);
        *value = hg_affine_path_take_sum(&self->path);
    }
    join_constants(self, &self->locations.at[0]);
    HG_PUSH(self->arena, self->unfolded.transitions, build_case(self, &self->locations.at[0]));
    HG_PUSH(self->arena, self->successors, 0);
    const bool is_feasible = !self->path.is_infeasible;
    hg_affine_path_advance(&self->path);
    return is_feasible;
}

static bool matches_location(const HgUnfolding *self, const HgLinearCase *base_case, HgIndex location)
{
    const HgIndex *key = hg_intern_get_key(self->keys, location);
    hg_budget_charge(hg_arena_get_budget(self->arena), 1);
    for (size_t i = 0; i < self->partition.slots.count; i++) {
        const HgDimensionRange range = hg_box_get_range(&base_case->box, self->partition.slots.at[i]);
        if ((HgValue)key[i] < range.low || (HgValue)key[i] > range.high)
            return false;
    }
    return true;
}

static HgUnfolding *create_unfolding(HgArena *arena, const HgLinearSystem *base, HgLinearPartition partition)
{
    const HgModel *model = base->model;
    const size_t key_length = 1 + partition.slots.count + model->channels.count * MAX_MARKERS;
    HgUnfolding *self = HG_NEW(arena, HgUnfolding, 1);
    *self = (HgUnfolding){.arena = arena,
                          .base = base,
                          .partition = partition,
                          .local = {.model = model},
                          .counts = HG_NEW(arena, HgIndices, model->channels.count),
                          .keys = hg_intern_new(arena, key_length * sizeof(HgIndex)),
                          .key_size = key_length * sizeof(HgIndex),
                          .rejected_marker = HG_NONE,
                          .path = hg_affine_path_new(arena, &self->local),
                          .key = HG_NEW(arena, HgIndex, key_length),
                          .values = HG_NEW(arena, HgAffine, base->ranges.count * (1 + MAX_SEGMENTS))};
    HG_APPEND(arena, self->local.ranges, base->ranges);
    while (self->local.ranges.count < base->ranges.count * (1 + MAX_SEGMENTS))
        HG_PUSH(arena, self->local.ranges, {(HgIndex)self->local.ranges.count, 0, HG_INFINITY});
    for (HgIndex dimension = 0; dimension < base->ranges.count; dimension++)
        if (self->base->count_channels[dimension] != HG_NONE && !HG_CONTAINS(partition.markers, dimension))
            HG_PUSH(arena, self->counts[self->base->count_channels[dimension]], dimension);
    return self;
}

/* Derives all transitions anew, with the current constants. Returns false if the unfolding fails. */
static bool add_transitions(HgUnfolding *self, size_t max_dimension_count)
{
    self->unfolded.transitions.count = self->successors.count = 1;
    self->has_lost_constant = false;
    self->path.path_count = 0;
    for (HgIndex location = 0; location < self->locations.count; location++)
        for (size_t i = 1; i < self->base->transitions.count; i++) {
            const HgLinearCase *transition = &self->base->transitions.at[i];
            for (bool has_path = matches_location(self, transition, location); has_path;
                 has_path = hg_affine_path_advance(&self->path))
                add_transition(self, location, transition);
            if (self->rejected_marker != HG_NONE || self->unfolded.ranges.count > max_dimension_count ||
                self->path.is_unsupported)
                return false;
        }
    return true;
}

HgUnfolding *hg_unfolding_new(HgArena *arena, const HgLinearSystem *base, HgLinearInvariants invariants,
                              HgLinearPartition partition, size_t max_dimension_count,
                              HgIndex *rejected_marker)
{
    HgUnfolding *self = create_unfolding(arena, base, partition);
    self->invariants = invariants;
    bool is_valid = base->model->counter_count == 0 && add_initial_case(self);
    do
        is_valid = is_valid && add_transitions(self, max_dimension_count);
    while (is_valid && self->has_lost_constant);
    HG_EACH (transition, self->unfolded.transitions)
        transition->box.defaults = self->unfolded.ranges.at;
    *rejected_marker = self->rejected_marker;
    return is_valid && self->rejected_marker == HG_NONE && !self->path.is_unsupported ? self : NULL;
}

const HgLinearSystem *hg_unfolding_get_system(const HgUnfolding *unfolding)
{
    return &unfolding->unfolded;
}

size_t hg_unfolding_count_locations(const HgUnfolding *unfolding)
{
    return unfolding->locations.count;
}

bool hg_unfolding_map_cases(HgUnfolding *unfolding, HgLinearCases *cases)
{
    HgLinearCases instances = {0};
    unfolding->path.path_count = 0;
    HG_EACH (base_case, *cases)
        for (HgIndex location = 0; location < unfolding->locations.count; location++) {
            if (!matches_location(unfolding, base_case, location))
                continue;
            enter_case(unfolding, location, base_case);
            apply_accesses(unfolding, base_case, false);
            if (!unfolding->path.is_infeasible)
                HG_PUSH(unfolding->arena, instances,
                        build_case(unfolding, &unfolding->locations.at[location]));
            hg_affine_path_advance(&unfolding->path);
        }
    *cases = instances;
    return !unfolding->path.is_unsupported;
}

static HgIndex get_indicator(const HgLinearCase *unfolded_case)
{
    return unfolded_case->box.overrides.at[0].dimension;
}

HgIrrelevance hg_unfolding_find_irrelevant(HgArena *arena, const HgUnfolding *unfolding,
                                           HgLinearCases targets)
{
    const HgLinearSystem *system = &unfolding->unfolded;
    bool *dimensions = memset(HG_NEW(arena, bool, system->ranges.count), true, system->ranges.count);
    bool *transitions =
        memset(HG_NEW(arena, bool, system->transitions.count), true, system->transitions.count);
    HG_EACH (target, targets)
        dimensions[get_indicator(target)] = false;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        hg_budget_charge(hg_arena_get_budget(arena), (int64_t)system->transitions.count / 4);
        for (size_t i = system->transitions.count; i-- > 0;)
            if (transitions[i] && !dimensions[unfolding->successors.at[i]]) {
                transitions[i] = dimensions[get_indicator(&system->transitions.at[i])] = false;
                has_changed = true;
            }
    }
    HG_EACH (location, unfolding->locations)
        for (size_t i = 0; i < location->variables.count; i++)
            dimensions[location->indicator + 1 + i] =
                dimensions[location->indicator] || location->constants[i] != HG_INFINITY;
    return (HgIrrelevance){dimensions, transitions};
}
