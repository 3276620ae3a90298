/* Fair termination of a net, by a proof on its state machines: docs/proofs/constraints.md. */
#include "checker/checker.h"
#include "property/counting/state_machines.h"

void hg_check_state_machines(HgCheckContext *context, const json_t *proof)
{
    if (!hg_state_machines_apply(context->arena, context->query))
        hg_reject(context, "state machines do not apply to this model and claim");
    HgNet *net = hg_net_new(context->arena, context->model, false);
    hg_net_finish(net);
    HgStateMachines machines = {0};
    for (HgVarintReader table = hg_proof_open_table(context, proof, "machines"); hg_proof_has_next(&table);) {
        HgIndices places = {0};
        for (uint64_t count = hg_proof_read_next(context, &table, net->places.count + 1); count > 0; count--)
            HG_PUSH(context->arena, places, (HgIndex)hg_proof_read_next(context, &table, net->places.count));
        hg_indices_normalize(&places);
        HG_PUSH(context->arena, machines, places);
    }
    const HgSubquery subquery = hg_subquery_new_state_machines(context->arena, context->query, net, machines);
    if (subquery.model == NULL)
        hg_reject(context, "the sets of places are no state machines that cover the net");
    hg_check_subquery(context, subquery, proof);
}
