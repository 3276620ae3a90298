/* A claim under `random` holds if and only if each of its conjuncts does: see
 * property/subqueries/random_conjuncts.h. */
#include "engines/proof.h"
#include "property/subqueries/random_conjuncts.h"

static void report_violation(HgJob *job, HgIndex conjunct, HgAnswer answer)
{
    HgRun *run = hg_run_copy(job->arena, answer.run);
    run->goal = conjunct;
    hg_job_report_witness(job, answer.method, run);
    if (answer.proof != NULL)
        hg_job_attach_proof(job, json_incref(answer.proof));
}

static void decide_conjuncts(HgJob *job)
{
    const HgRandomConjunction conjunction = hg_split_random_claim(job->arena, job->query->claim);
    json_t *proof = hg_proof_new(job->arena, "random-conjuncts"), *proofs = json_array();
    json_object_set_new(proof, "proofs", proofs);
    bool is_proved = conjunction.error == NULL;
    for (HgIndex i = 0; conjunction.error == NULL && i < conjunction.conjuncts.count; i++) {
        const HgProperty *property =
            hg_build_conjunct_property(job->arena, job->query, &conjunction.conjuncts.at[i]);
        HgAnswer answer = {0};
        if (property != NULL)
            answer = hg_job_run_subquery(job, job->model, property, job->proof_requested);
        else
            hg_job_set_partial_result(job,
                                      "`eventually always` needs the configurations that can reach a set, "
                                      "and they exceed the size limit");
        if (answer.verdict == HG_VIOLATED) {
            report_violation(job, i, answer);
            return;
        }
        is_proved &= answer.verdict == HG_HOLDS;
        json_array_append(proofs, answer.proof);
    }
    if (!is_proved)
        return;
    hg_job_report_proof(job, "reachability of a goal from every configuration with empty lossy channels");
    if (job->proof_requested)
        hg_job_attach_proof(job, json_incref(proof));
}

static uint32_t get_weight(const HgQuery *query)
{
    return query->kind == HG_QUERY_RANDOM_CONJUNCTION ? HG_WEIGHT_HIGH : HG_WEIGHT_NONE;
}

const HgEngine hg_random_conjuncts_engine = {"random-conjuncts", HG_START_INSTANT, get_weight,
                                             decide_conjuncts};
