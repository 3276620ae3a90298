/* The subgroup is the largest one with the same orbits on points as the disagreements generate. */
#include "transform/symmetry/frames.h"

#include "util/intern.h"
#include "util/union_find.h"

typedef struct {
    const HgIndex *marks, *channels;
} Orbits;

typedef struct HgFrameTables {
    HgArena *arena;
    uint32_t point_count;
    HgPoint *frames;  /* point_count for each node */
    uint32_t *stamps; /* for each node: the latest subgraph in which it got a frame */
    uint32_t stamp;
    HgIndices queue;
    size_t popped_count;
    HgPoint point_orbits[HG_MAX_POINTS]; /* the least member of each */
    uint32_t point_orbit_count;
    HgIntern *subgroups; /* keyed by point_orbits */
    HG_VECTOR(Orbits) orbits;
    HgIndex *mark_images;
    HgPoint imaged_frame[HG_MAX_POINTS]; /* of `mark_images` */
    bool *is_mark_moved;
} Tables;

HgFrames *hg_frames_new(HgArena *arena, const HgSymmetry *symmetry, size_t node_count)
{
    const HgPermutationGroup *group = symmetry->group;
    Tables *tables = HG_NEW(arena, Tables, 1);
    *tables = (Tables){.arena = arena,
                       .point_count = group->point_count,
                       .frames = HG_NEW(arena, HgPoint, node_count * group->point_count),
                       .stamps = HG_NEW(arena, uint32_t, node_count),
                       .subgroups = hg_intern_new(arena, 0),
                       .mark_images = HG_NEW(arena, HgIndex, symmetry->marks.object_count),
                       .is_mark_moved = HG_NEW(arena, bool, symmetry->marks.object_count)};
    memcpy(tables->imaged_frame, group->identity, group->point_count);
    hg_induced_action_apply(&symmetry->marks, group->identity, tables->mark_images);
    for (uint32_t point = 0; point < group->point_count; point++)
        HG_EACH (mark, symmetry->marks.exchanges[point])
            tables->is_mark_moved[*mark] = true;
    return HG_COPY(arena, HgFrames, (&(HgFrames){.symmetry = symmetry, .tables = tables}), 1);
}

bool hg_frames_is_mark_fixed(const HgFrames *frames, HgIndex mark)
{
    return !frames->tables->is_mark_moved[mark];
}

void hg_frames_begin(HgFrames *frames, bool is_whole)
{
    const HgPermutationGroup *group = frames->symmetry->group;
    Tables *tables = frames->tables;
    tables->stamp++;
    tables->queue.count = tables->popped_count = 0;
    tables->point_orbit_count = group->point_count;
    for (uint32_t point = 0; point < group->point_count; point++)
        tables->point_orbits[point] =
            (HgPoint)(is_whole ? group->description.factors.at[group->point_factors[point]].points.first
                               : point);
    frames->is_whole = is_whole;
    frames->is_trivial = !is_whole;
}

static void set_frame(Tables *tables, HgIndex node, const HgPoint *frame)
{
    tables->stamps[node] = tables->stamp;
    memcpy(tables->frames + (size_t)node * tables->point_count, frame, tables->point_count);
    HG_PUSH(tables->arena, tables->queue, node);
}

void hg_frames_add_root(HgFrames *frames, HgIndex node)
{
    if (!frames->is_whole && frames->tables->stamps[node] != frames->tables->stamp)
        set_frame(frames->tables, node, frames->symmetry->group->identity);
}

HgIndex hg_frames_pop_node(HgFrames *frames)
{
    Tables *tables = frames->tables;
    return frames->is_whole || tables->popped_count == tables->queue.count
               ? HG_NONE
               : tables->queue.at[tables->popped_count++];
}

const HgPoint *hg_frames_get_frame(const HgFrames *frames, HgIndex node)
{
    const Tables *tables = frames->tables;
    HG_ASSERT(frames->is_whole || tables->stamps[node] == tables->stamp);
    return frames->is_whole ? frames->symmetry->group->identity
                            : tables->frames + (size_t)node * tables->point_count;
}

void hg_frames_add_edge(HgFrames *frames, HgIndex source, HgIndex target, const HgPoint *permutation)
{
    const HgPermutationGroup *group = frames->symmetry->group;
    Tables *tables = frames->tables;
    if (frames->is_whole || (permutation == NULL && source == target))
        return;
    hg_budget_charge(hg_arena_get_budget(tables->arena), 1);
    frames->is_trivial &= permutation == NULL;
    HgPoint frame[HG_MAX_POINTS];
    hg_group_advance_frame(group, hg_frames_get_frame(frames, source),
                           permutation != NULL ? permutation : group->identity, frame);
    if (tables->stamps[target] != tables->stamp) {
        set_frame(tables, target, frame);
        return;
    }
    const HgPoint *expected = hg_frames_get_frame(frames, target);
    HgPoint *orbits = tables->point_orbits;
    for (uint32_t point = 0; point < group->point_count; point++) {
        const HgPoint left = orbits[frame[point]], right = orbits[expected[point]];
        for (uint32_t other = 0; left != right && other < group->point_count; other++)
            if (orbits[other] == MAX(left, right))
                orbits[other] = MIN(left, right);
        tables->point_orbit_count -= left != right;
    }
    frames->is_whole = tables->point_orbit_count == group->description.factors.count;
}

/* The marks, then the channels, are the objects of one union-find structure. */
static Orbits compute_orbits(const HgFrames *frames)
{
    const HgPermutationGroup *group = frames->symmetry->group;
    const Tables *tables = frames->tables;
    const HgIndex mark_count = frames->symmetry->marks.object_count;
    const HgIndex count = mark_count + (HgIndex)group->model->channels.count;
    HgIndex *parents = hg_indices_new_identity(tables->arena, count);
    HgIndex *images = hg_block_new(tables->arena, (size_t)mark_count + 1, sizeof *images);
    for (uint32_t point = 0; point < group->point_count; point++) {
        const HgGroupFactor *factor = &group->description.factors.at[group->point_factors[point]];
        const HgPoint least = tables->point_orbits[point];
        if (least == point || (factor->is_cyclic && least != factor->points.first))
            continue;
        HgPoint generator[HG_MAX_POINTS];
        if (factor->is_cyclic)
            hg_group_build_rotation(group, factor->points, point - least, generator);
        else
            hg_group_build_transposition(group, least, point, generator);
        hg_budget_charge(hg_arena_get_budget(tables->arena), 1 + count / 8);
        hg_induced_action_apply(&frames->symmetry->marks, generator, images);
        for (HgIndex mark = 0; mark < mark_count; mark++)
            hg_union_find_merge(parents, mark, images[mark]);
        HG_EACH (channel, group->moved_channels)
            hg_union_find_merge(parents, mark_count + *channel,
                                mark_count + hg_group_permute_channel(group, generator, *channel));
    }
    hg_block_free(tables->arena, images);
    for (HgIndex object = 0; object < count; object++)
        parents[object] = hg_union_find_get_root(parents, object);
    for (HgIndex object = mark_count; object < count; object++)
        parents[object] -= mark_count;
    return (Orbits){parents, parents + mark_count};
}

void hg_frames_finish(HgFrames *frames)
{
    Tables *tables = frames->tables;
    const HgIndex subgroup = hg_intern(tables->subgroups, tables->point_orbits, tables->point_count);
    if (subgroup == tables->orbits.count)
        HG_PUSH(tables->arena, tables->orbits, compute_orbits(frames));
    frames->mark_orbits = tables->orbits.at[subgroup].marks;
    frames->channel_orbits = tables->orbits.at[subgroup].channels;
}

const HgIndex *hg_frames_get_mark_images(HgFrames *frames, HgIndex node)
{
    Tables *tables = frames->tables;
    const HgPoint *frame = hg_frames_get_frame(frames, node);
    if (memcmp(frame, tables->imaged_frame, tables->point_count) != 0) {
        hg_budget_charge(hg_arena_get_budget(tables->arena), 1 + frames->symmetry->marks.object_count / 16);
        memcpy(tables->imaged_frame, frame, tables->point_count);
        hg_induced_action_apply(&frames->symmetry->marks, frame, tables->mark_images);
    }
    return tables->mark_images;
}
