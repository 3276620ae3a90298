#include "checker/witness_checker.h"

#include "checker/ctl/ctl_checker.h"
#include "checker/explicit/goal_graph_checker.h"
#include "trace/replay.h"
#include "trace/run_json.h"

const HgRun *hg_proof_read_run(HgCheckContext *context, const json_t *parent)
{
    const char *reason = NULL;
    const HgRun *run = hg_run_from_json(context->arena, context->query->model,
                                        hg_proof_get_member(context, parent, "run", JSON_OBJECT), &reason);
    if (run == NULL)
        hg_reject(context, "the run is no witness: %s", reason);
    return run;
}

void hg_check_witness(HgCheckContext *context, const HgRun *run, const json_t *parent)
{
    const char *reason = hg_replay(context->arena, context->query, run).error;
    if (reason != NULL)
        hg_reject(context, "the run is no witness: %s", reason);
    if (!hg_run_needs_proof(run, context->query))
        return;
    if (context->query->kind == HG_QUERY_CTL) {
        hg_check_ctl_violation(context, run, hg_proof_get_member(context, parent, "proof", JSON_OBJECT));
        return;
    }
    const HgSubquery subquery = hg_run_build_unreachability_subquery(context->arena, context->query, run);
    if (context->query->kind == HG_QUERY_GOALS)
        hg_check_goal_unreachable(context, subquery, parent);
    else
        hg_check_subquery(context, subquery, parent);
}
