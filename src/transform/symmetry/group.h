/* A permutation group and its action on the configurations of a model. Nothing here implies that the
 * permutations are symmetries; symmetry.h checks that.
 *
 * A *sort* is a set of integers, such as the indices of an array of components. A *point* is a value of a
 * sort that the group moves. The group is a direct product of *factors*, each the symmetric or the cyclic
 * group on consecutive points. A permutation is an array with the image of each point. */
#pragma once

#include "model/control.h"

typedef uint8_t HgPoint;
enum { HG_MAX_POINTS = 255, HG_NO_POINT = 255, HG_MAX_ARITY = 4, HG_MAX_SORT_RANGE = 4096 };

typedef struct {
    HgSpan points; /* at least 2 */
    HgIndex sort;
    bool is_cyclic;
} HgGroupFactor;

/* The coordinates of a slot, channel or letter. Its image under a permutation is the member of its family
 * whose points are the images of these. With arity 0 it is fixed. */
typedef struct {
    HgIndex family;
    uint32_t arity;
    HgPoint points[HG_MAX_ARITY];
} HgPointTuple;

typedef struct {
    HG_VECTOR(HgGroupFactor) factors; /* they partition the points, in order */
    HG_VECTOR(HgValue) point_values;
    HgPointTuple *slots, *channels, *letters;
    HgIndex *slot_sorts; /* the sort of each slot's values, or HG_NONE */
} HgGroupDescription;

/* The image of an object is group->images[offset + the sum of strides[i] times the image of points[i]]. */
typedef struct {
    HgIndex offset, strides[HG_MAX_ARITY];
    HgIndex least_member; /* of its orbit under all permutations of each factor's points */
    uint32_t arity;
    HgPoint points[HG_MAX_ARITY];
} HgImageFormula;

/* The bits of a slot in a packed control state. */
typedef struct {
    uint64_t mask;
    uint32_t word, shift;
} HgBitField;

/* The slots and channels whose only point is one point, and whose values are fixed. All points of a factor
 * list their families in the same order, so a permutation visits only the lists of the points that it moves.
 */
typedef struct {
    HG_VECTOR(HgBitField) fields;
    HgIndices channels;
} HgPointMembers;

typedef struct {
    const HgModel *model;
    HgGroupDescription description;
    uint32_t point_count;
    HgPoint identity[HG_MAX_POINTS];
    uint8_t point_factors[HG_MAX_POINTS];
    HgIndices images;
    HgImageFormula *slots, *channels, *letters;
    /* For each slot, NULL or the point of each value, counted from type.low; HG_NO_POINT for a fixed value.
     */
    const HgPoint **value_points;
    HgIndices moved_slots, moved_channels; /* a slot also counts as moved if its values are */
    HgControl *fixed_bits;                 /* of the other slots */
    HgPointMembers *members;               /* for each point */
    HgIndices other_slots, other_channels; /* the moved slots and permuted channels that no point lists */
    bool moves_letters;
} HgPermutationGroup;

/* The points of `description` must be in range. Returns NULL unless each family has exactly one member for
 * each tuple of points from its factors, and those members are declared alike. The result points into
 * `description`. */
const HgPermutationGroup *hg_group_new(HgArena *arena, const HgModel *model, HgGroupDescription description);

static inline HgIndex hg_group_get_image(const HgPermutationGroup *group, const HgImageFormula *formula,
                                         const HgPoint *permutation)
{
    HgIndex index = formula->offset;
    for (uint32_t i = 0; i < formula->arity; i++)
        index += formula->strides[i] * permutation[formula->points[i]];
    return group->images.at[index];
}

static inline HgIndex hg_group_permute_channel(const HgPermutationGroup *group, const HgPoint *permutation,
                                               HgIndex channel)
{
    return hg_group_get_image(group, &group->channels[channel], permutation);
}

/* Sets the element of `out` for the image of each channel to that of `values`. Elements have `size` bytes. */
static inline void hg_group_permute_channel_array(const HgPermutationGroup *group, const HgPoint *permutation,
                                                  gconstpointer values, gpointer out, size_t size)
{
    const char *from = values;
    char *to = memcpy(out, values, group->model->channels.count * size);
    for (uint32_t point = 0; point < group->point_count; point++) {
        if (permutation[point] == point)
            continue;
        const HgIndex *image = group->members[permutation[point]].channels.at;
        HG_EACH (channel, group->members[point].channels)
            memcpy(to + *image++ * size, from + *channel * size, size);
    }
    HG_EACH (channel, group->other_channels)
        memcpy(to + hg_group_permute_channel(group, permutation, *channel) * size, from + *channel * size,
               size);
}

/* `value` may lie outside the type of `slot`, and is then fixed. */
HgValue hg_group_permute_value(const HgPermutationGroup *group, const HgPoint *permutation, HgIndex slot,
                               HgValue value);

/* `out` does not overlap `control`. */
void hg_group_permute_control(const HgPermutationGroup *group, const HgPoint *permutation,
                              const HgControl *control, HgControl *out);

/* Zero-initialised, it is an empty buffer for the function below. */
typedef struct {
    HG_VECTOR(HgWord) words;
    HG_VECTOR(HgLetter) letters;
} HgPermutedContents;

/* Returns a word for each channel. They point into `contents` and `buffer`. */
HgWord *hg_group_permute_contents(const HgPermutationGroup *group, const HgPoint *permutation,
                                  const HgWord *contents, HgArena *arena, HgPermutedContents *buffer);

/* Each sets `permutation`: to the exchange of two points, or to the shift of `points` by `distance`. */
void hg_group_build_transposition(const HgPermutationGroup *group, HgIndex first, HgIndex second,
                                  HgPoint *permutation);
void hg_group_build_rotation(const HgPermutationGroup *group, HgSpan points, uint32_t distance,
                             HgPoint *permutation);

/* For a path whose states are each the image under `permutation` of a successor of the previous one. If
 * `frame` maps one of them to a concrete configuration, `out` maps the next one to a successor of that. */
static inline void hg_group_advance_frame(const HgPermutationGroup *group, const HgPoint *frame,
                                          const HgPoint *permutation, HgPoint *out)
{
    for (uint32_t point = 0; point < group->point_count; point++)
        out[permutation[point]] = frame[point];
}
