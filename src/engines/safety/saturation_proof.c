#include "engines/proof.h"
#include "engines/safety/saturation.h"

static void write_upward_set(HgArena *arena, HgVarintWriter *table, const HgModel *model,
                             const HgUpwardSet *upward_set)
{
    hg_varint_put(arena, table, upward_set->cube.count);
    HG_EACH (write, upward_set->cube) {
        hg_varint_put(arena, table, write->slot);
        hg_varint_put(arena, table,
                      (uint64_t)((int64_t)write->value - model->slots.at[write->slot].type.low));
    }
    hg_varint_put(arena, table, upward_set->constraints.count);
    HG_EACH (constraint, upward_set->constraints) {
        hg_varint_put(arena, table, constraint->channel);
        hg_varint_put(arena, table, constraint->word.count);
        HG_EACH (letter, constraint->word)
            hg_varint_put(arena, table, *letter == HG_ANY_LETTER ? model->letter_count : *letter);
    }
}

/* For each element, the index in the proof of the expanded element that subsumes it, or HG_NONE. A subsumer
 * comes later than the element. */
static HgIndex *number_elements(const HgSaturation *search)
{
    const size_t count = search->elements.count;
    HgIndex *numbers = HG_NEW(search->job->arena, HgIndex, count), next = 0;
    for (size_t i = 0; i < count; i++)
        numbers[i] = search->elements.at[i].subsumer == i ? next++ : HG_NONE;
    for (size_t i = count; i-- > 0;)
        if (search->elements.at[i].subsumer != HG_NONE)
            numbers[i] = numbers[search->elements.at[i].subsumer];
    return numbers;
}

static void write_covers(const HgSaturation *search, HgVarintWriter *table, const HgIndex *numbers,
                         size_t first, size_t end)
{
    HgIndices covers = {search->covers.at + first, 0, 0};
    for (size_t i = first; i < end; i++)
        if (numbers[search->covers.at[i]] != HG_NONE)
            covers.at[covers.count++] = numbers[search->covers.at[i]];
    hg_budget_charge(search->job->budget, 2 + (int64_t)covers.count);
    hg_indices_normalize(&covers);
    hg_put_indices(search->job->arena, table, covers.at, covers.count);
}

static json_t *write_proof(const HgSaturation *search, const HgInvariant *invariant)
{
    HgArena *arena = search->job->arena;
    const HgIndex *numbers = number_elements(search);
    HgVarintWriter elements = {0}, covers = {0};
    write_covers(search, &covers, numbers, 0, search->targets_end);
    size_t first = search->targets_end;
    for (HgIndex i = 0; i < search->elements.count; first = search->elements.at[i++].covers_end) {
        if (search->elements.at[i].subsumer != i)
            continue;
        write_upward_set(arena, &elements, search->job->model,
                         hg_upward_sets_get_member(search->upward_sets, i));
        write_covers(search, &covers, numbers, first, search->elements.at[i].covers_end);
    }
    json_t *proof = hg_cartesian_create_proof(arena, search->cartesian);
    hg_proof_set_table(arena, proof, "elements", &elements);
    hg_proof_set_table(arena, proof, "covers", &covers);
    if (invariant != NULL)
        json_object_set_new(proof, "invariant", hg_invariant_to_json(arena, invariant));
    return json_incref(proof);
}

void hg_saturation_report_proof(HgSaturation *search, const char *method, const HgInvariant *invariant)
{
    hg_job_report_proof(search->job, method);
    if (search->job->proof_requested)
        hg_job_attach_proof(search->job, write_proof(search, invariant));
}
