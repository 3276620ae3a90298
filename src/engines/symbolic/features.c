#include "engines/symbolic/features.h"

#include "engines/symbolic/token_flow.h"
#include "model/names.h"

enum { MIN_COUNTED_MEMBERS = 3 };

static void format_variable(GString *out, const HgSymbolicSystem *system, HgIndex variable)
{
    const HgModel *model = system->model;
    const HgTrackedWord flag = system->variables.at[variable].flag;
    if (variable < model->slots.count) {
        g_string_append(out, model->slots.at[variable].name);
    } else if (flag.word.count > 0) {
        g_string_append_printf(out, "%s has ", model->channels.at[flag.channel].name);
        hg_format_word(out, model, flag.word);
    } else {
        g_string_append_printf(out, "cell %u", variable);
    }
}

typedef HG_VECTOR(HgSignals) Families;

/* Groups the Booleans whose names differ in one index. */
static Families list_families(HgArena *arena, const HgSymbolicSystem *system)
{
    Families families = {0};
    HgIntern *patterns = hg_intern_new(arena, 0);
    GString *name = hg_arena_new_string(arena), *pattern = hg_arena_new_string(arena);
    for (HgIndex index = 0; index < system->variables.count; index++) {
        const HgStateVariable *variable = &system->variables.at[index];
        if (variable->values.count != 2 || variable->values.at[0] % 2 == 0 ||
            (variable->flag.word.count > 0 &&
             hg_symbolic_system_tracks_words(system, variable->flag.channel)))
            continue;
        hg_budget_charge(hg_arena_get_budget(arena), 10);
        format_variable(g_string_truncate(name, 0), system, index);
        for (const char *open = name->str; (open = strchr(open, '[')) != NULL; open++) {
            g_string_printf(pattern, "%.*s%s", (int)(open - name->str), name->str, open + strcspn(open, "]"));
            const HgIndex family = hg_intern(patterns, pattern->str, pattern->len);
            if (family == families.count)
                HG_PUSH(arena, families, {0});
            HG_PUSH(arena, families.at[family], variable->values.at[1]);
        }
    }
    return families;
}

static bool are_symmetric(HgArena *arena, HgAutomorphisms generators, HgSignal first, HgSignal second)
{
    HgOrbit *orbit = hg_orbit_new(arena, generators, (HgSignals){&first, 1, 0});
    HgSignals image;
    for (size_t index = 0; hg_orbit_get_cube(orbit, index, &image); index++)
        if (image.at[0] == second)
            return true;
    return false;
}

HgFeatures hg_list_variable_features(HgArena *arena, const HgSymbolicSystem *system)
{
    HgFeatures features = {0};
    HG_EACH (variable, system->variables)
        HG_PUSH(arena, features, {.values = variable->values});
    return features;
}

static HgFeature build_count(HgArena *arena, const HgSymbolicSystem *system, HgSignals members)
{
    HgFeature count = {.members = members, .indices = UINT64_MAX};
    /* Consecutive thresholds over one list are simulated together. */
    for (size_t value = 0; value <= members.count; value++)
        HG_PUSH(arena, count.values, hg_circuit_build_exactly(system->circuit, (int64_t)value, members));
    return count;
}

HgFeatures hg_list_features(HgArena *arena, const HgSymbolicSystem *system, HgAutomorphisms generators)
{
    HgFeatures features = hg_list_variable_features(arena, system);
    HgArena *scratch = hg_arena_new_child(arena);
    HgIntern *counted = hg_intern_new(arena, 0);
    const Families families = list_families(scratch, system);
    HG_EACH (family, families) {
        if (family->count < MIN_COUNTED_MEMBERS || family->count >= HG_MAX_VARIABLE_VALUES ||
            hg_intern_find(counted, family->at, family->count * sizeof(HgSignal)) != HG_NONE)
            continue;
        /* In a symmetric system, a quorum is made of symmetric members. The first may be distinguished. */
        if (generators.count > 0 && !are_symmetric(scratch, generators, family->at[1], family->at[2]))
            continue;
        HgOrbit *orbit = hg_orbit_new(scratch, generators, *family);
        HgSignals members;
        for (size_t index = 0; hg_orbit_get_cube(orbit, index, &members); index++) {
            const HgIndex key = hg_intern(counted, members.at, members.count * sizeof(HgSignal));
            HG_PUSH(arena, features,
                    build_count(arena, system,
                                (HgSignals){(HgSignal *)hg_intern_get_key(counted, key), members.count, 0}));
            if (features.count > 16 * system->variables.count)
                return (HgFeatures){features.at, system->variables.count, features.capacity};
        }
    }
    hg_arena_free(scratch);
    return features;
}

HgFeatures hg_list_local_features(HgArena *arena, const HgSymbolicSystem *system)
{
    HgFeatures features = hg_list_variable_features(arena, system);
    const HgIndexMask *variable_indices = hg_find_index_sets(arena, system);
    HgIndexMask *latch_indices = HG_NEW(arena, HgIndexMask, system->circuit->latch_count + 1);
    for (size_t variable = 0; variable < features.count; variable++) {
        features.at[variable].indices = variable_indices[variable];
        HG_EACH (value, features.at[variable].values)
            latch_indices[*value / 2] = variable_indices[variable];
    }
    HgSignals *counted = HG_NEW(arena, HgSignals, system->model->slots.count);
    const HgTokenGroups groups = hg_find_token_groups(arena, system);
    HG_EACH (group, groups) {
        const HgSignal any_member = hg_circuit_build_any(system->circuit, group->members);
        HgFeature feature = {.members = group->members, .is_group = true};
        HG_PUSH(arena, feature.values, any_member ^ 1);
        HG_PUSH(arena, feature.values, any_member);
        HG_EACH (member, group->members)
            feature.indices |= latch_indices[*member / 2];
        HG_PUSH(arena, features, feature);
        if (group->counter != HG_NONE)
            HG_PUSH(arena, counted[group->counter], any_member);
    }
    for (HgIndex slot = 0; slot < system->model->slots.count; slot++) {
        if (counted[slot].count == 0 || counted[slot].count >= HG_MAX_VARIABLE_VALUES)
            continue;
        HG_PUSH(arena, features, build_count(arena, system, counted[slot]));
        features.at[features.count - 1].counter = slot;
    }
    return features;
}

HgIndex hg_conjunct_find_group(HgFeatures features, HgConjunct conjunct)
{
    const HgSignals values = features.at[conjunct.feature].values;
    for (HgIndex index = 0; index < features.count; index++) {
        const HgSignals members = features.at[index].members;
        bool is_implied = features.at[index].is_group;
        for (uint64_t rest = conjunct.values; is_implied && rest != 0; rest &= rest - 1)
            is_implied =
                hg_indices_find(members.at, members.count, values.at[__builtin_ctzll(rest)]) != HG_NONE;
        if (is_implied)
            return index;
    }
    return HG_NONE;
}

HgSignals hg_cube_list_signals(HgArena *arena, HgFeatures features, HgFeatureCube cube)
{
    HgSignals signals = {0};
    HG_EACH (conjunct, cube) {
        const HgSignals values = features.at[conjunct->feature].values;
        const bool is_point = (conjunct->values & (conjunct->values - 1)) == 0;
        for (size_t value = 0; value < values.count; value++)
            if ((conjunct->values >> value & 1) == is_point)
                HG_PUSH(arena, signals, values.at[value] ^ !is_point);
    }
    hg_indices_normalize(&signals);
    return signals;
}

const char *hg_cube_format(HgArena *arena, const HgSymbolicSystem *system, HgFeatures features,
                           HgFeatureCube cube)
{
    GString *out = hg_arena_new_string(arena);
    HG_EACH (conjunct, cube) {
        const HgFeature *feature = &features.at[conjunct->feature];
        g_string_append(out, conjunct != cube.at ? " && " : "");
        if (feature->members.count == 0)
            format_variable(out, system, conjunct->feature);
        for (HgIndex variable = 0; feature->members.count > 0 && variable < system->variables.count;
             variable++) {
            const HgSignal signal = system->variables.at[variable].values.at[0] ^ 1;
            if (signal == feature->members.at[0] ||
                signal == feature->members.at[feature->members.count - 1]) {
                g_string_append(
                    out, signal == feature->members.at[0] ? (feature->is_group ? "any(" : "count(") : " .. ");
                format_variable(out, system, variable);
                g_string_append(out, signal == feature->members.at[0] ? "" : ")");
            }
        }
        const char *separator = "=";
        for (size_t value = 0; value < feature->values.count; value++) {
            if (conjunct->values >> value & 1) {
                g_string_append_printf(out, "%s%zu", separator, value);
                separator = "|";
            }
        }
    }
    return out->str;
}
