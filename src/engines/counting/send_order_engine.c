/* State claims and `in_range` by the least order of sends that every component guarantees. */
#include "engines/proof.h"
#include "model/cases.h"
#include "property/regular/send_order.h"

enum { MAX_LOCAL_STATES = 1 << 14, MIN_COMPONENTS = 3 };

static bool compute_fixed_point(HgJob *job, HgSendOrder *order)
{
    const HgIntern *pairs = hg_send_order_get_pairs(order);
    bool *is_stable = HG_NEW(job->arena, bool, job->model->components.count);
    HgIndices queue = {0};
    hg_span_append(job->arena, (HgSpan){0, (HgIndex)job->model->components.count}, &queue);
    for (size_t i = 0; i < queue.count; i++) {
        const HgIndex first_added = hg_intern_get_count(pairs);
        is_stable[queue.at[i]] = true;
        if (!hg_send_order_explore(order, queue.at[i], MAX_LOCAL_STATES))
            return false;
        for (HgIndex added = first_added; added < hg_intern_get_count(pairs); added++) {
            const HgSendPair *pair = hg_intern_get_key(pairs, added);
            const HgIndices readers = hg_send_order_get_readers(order, pair->channel);
            HG_EACH (reader, readers) {
                if (is_stable[*reader])
                    HG_PUSH(job->arena, queue, *reader);
                is_stable[*reader] = false;
            }
        }
        hg_job_set_progress(job, hg_intern_get_count(pairs), "pairs of messages");
    }
    return hg_send_order_excludes_contents(order);
}

static void run_send_order(HgJob *job)
{
    HgSendOrder *order = hg_model_has_wide_read(job->arena, job->model, false)
                             ? NULL
                             : hg_send_order_new(job->arena, job->query);
    if (order == NULL || !compute_fixed_point(job, order))
        return;
    hg_job_report_proof(job, "the order of sends on each channel, one component at a time");
    if (!job->proof_requested)
        return;
    const HgIntern *pairs = hg_send_order_get_pairs(order);
    HgVarintWriter table = {0};
    for (HgIndex i = 0; i < hg_intern_get_count(pairs); i++) {
        const HgSendPair *pair = hg_intern_get_key(pairs, i);
        hg_varint_put(job->arena, &table, pair->channel);
        hg_varint_put(job->arena, &table, (HgLetter)(pair->earlier + 1));
        hg_varint_put(job->arena, &table, pair->later);
    }
    json_t *proof = hg_proof_new(job->arena, "send-order");
    hg_proof_set_table(job->arena, proof, "pairs", &table);
    hg_job_attach_proof(job, json_incref(proof));
}

static uint32_t get_weight(const HgQuery *query)
{
    const HgModel *model = query->model;
    if (!hg_send_order_applies(query) || model->components.count < MIN_COMPONENTS)
        return HG_WEIGHT_NONE;
    return hg_has_many_components(model) ? 4 * HG_WEIGHT_HIGH : HG_WEIGHT_MINIMAL;
}

const HgEngine hg_send_order_engine = {"send-order", HG_START_CHEAP, get_weight, run_send_order};
