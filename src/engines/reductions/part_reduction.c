/* Decides a query on the independent parts of a model, or on the cone of influence of a temporal claim. */
#include "engines/proof.h"
#include "engines/reductions/reduce.h"
#include "engines/reductions/run_lifting.h"
#include "property/subqueries/parts.h"
#include "util/json.h"

static HgAnswer solve_part(HgJob *job, HgPartQuery part, bool proof_requested)
{
    return hg_job_run_subquery(job, part.subquery.model, part.subquery.property, proof_requested);
}

static bool has_assumption_on_blocked_runs(const HgQuery *query)
{
    HG_EACH (assumption, query->property->assumptions)
        if (hg_assumption_constrains_blocked_runs(assumption))
            return true;
    return false;
}

/* A fair run of the part `cone`, or NULL. It is infinite if `prefers_infinite` and there is such a run. */
static const HgRun *find_fair_run(HgJob *job, const bool *cone, bool prefers_infinite)
{
    const HgPartRunKind kind = prefers_infinite ? HG_PART_RUN_INFINITE : HG_PART_RUN_ANY;
    const HgRun *run = solve_part(job, hg_part_query_new_run(job->arena, job->query, cone, kind), false).run;
    if (run != NULL || !prefers_infinite)
        return run;
    return solve_part(job, hg_part_query_new_run(job->arena, job->query, cone, HG_PART_RUN_BLOCKED), false)
        .run;
}

/* A blocked run of the part `cone` of `component`. If there is none, the model has no deadlock, which this
 * reports before it returns NULL. */
static const HgRun *find_blocked_run(HgJob *job, const bool *cone, HgIndex component)
{
    const HgAnswer answer = solve_part(
        job, hg_part_query_new_run(job->arena, job->query, cone, HG_PART_RUN_BLOCKED), job->proof_requested);
    if (answer.verdict != HG_HOLDS)
        return answer.run;
    hg_job_report_proof(job, hg_arena_printf(job->arena, "%s: the independent part of %s never blocks",
                                             answer.method, job->model->components.at[component].name));
    if (job->proof_requested)
        hg_job_attach_proof(job, json_pack("{ss sI sO}", "kind", "unblocked-part", "component",
                                           (json_int_t)component, "proof", answer.proof));
    return NULL;
}

/* Reports a witness of the whole model that contains `primary`, if it finds one. */
static void extend_witness(HgJob *job, const HgInfluence *influence, HgPartRun primary, const char *method)
{
    if (hg_report_candidate(job, method, hg_run_interleave(job->arena, job->model, primary, NULL, 0)) ||
        (job->query->kind != HG_QUERY_DEADLOCK && job->query->kind != HG_QUERY_FAIR_RUN))
        return;
    HG_VECTOR(HgPartRun) others = {0};
    bool *is_solved = HG_NEW(job->arena, bool, influence->node_count);
    bool needs_loop = hg_part_run_idles_for_ever(primary);
    for (HgIndex component = 0; component < job->model->components.count; component++) {
        const HgIndex part = influence->parts[component];
        if (primary.cone[component] || is_solved[part] || !influence->has_rules[component])
            continue;
        is_solved[part] = true;
        const bool *cone = hg_find_parts(job->arena, influence, (HgIndices){&component, 1, 1});
        const HgRun *run =
            job->query->kind == HG_QUERY_DEADLOCK
                ? find_blocked_run(job, cone, component)
                : find_fair_run(job, cone, needs_loop || has_assumption_on_blocked_runs(job->query));
        if (run == NULL)
            return;
        needs_loop &= run->loop == HG_NONE;
        HG_PUSH(job->arena, others, {run, cone, HG_NONE});
    }
    if (others.count > 0)
        hg_report_candidate(job, method,
                            hg_run_interleave(job->arena, job->model, primary, others.at, others.count));
}

/* Whether `cone` leaves out more than hg_model_add_idle_rule() adds. */
static bool is_proper_cone(const HgModel *model, const bool *cone)
{
    size_t omitted_count = 0;
    HG_EACH (rule, model->rules)
        if (!cone[rule->component] && !hg_expr_is_const(rule->guard, false) &&
            (++omitted_count > 1 || rule->actions.count > 0 || rule->source != rule->target))
            return true;
    return false;
}

static bool are_groups_proper(HgJob *job, const HgInfluence *influence, HgClaimGroups groups)
{
    HG_EACH (group, groups) {
        HgArena *scratch = hg_arena_new_child(job->arena);
        const bool is_proper = is_proper_cone(job->model, hg_find_parts(scratch, influence, group->seeds));
        hg_arena_free(scratch);
        if (!is_proper)
            return false;
    }
    return groups.count > 0;
}

static size_t count_parts(const HgInfluence *influence, HgArena *arena)
{
    HgIndices parts = {0};
    for (HgIndex component = 0; component < influence->model->components.count; component++)
        if (influence->has_rules[component])
            HG_PUSH(arena, parts, influence->parts[component]);
    hg_indices_normalize(&parts);
    return parts.count;
}

bool hg_decide_by_parts(HgJob *job, const HgInfluence *influence)
{
    const size_t part_count = count_parts(influence, job->arena);
    if (part_count < 2 || !hg_job_allows_reduction(job, HG_REDUCTION_PARTS))
        return false;
    const HgClaimGroups groups = hg_query_list_groups(job->arena, job->query, influence);
    if (!are_groups_proper(job, influence, groups))
        return false;
    hg_job_log_reduction(job, HG_REDUCTION_PARTS, "%zu independent parts, %zu subquer%s", part_count,
                         groups.count, groups.count == 1 ? "y" : "ies");
    hg_job_take_priority(job);
    json_t *proofs = hg_json_own(job->arena, json_array());
    HgAnswer answer = {0};
    int64_t exact_bound = 0;
    HG_EACH (group, groups) {
        HgArena *arena = hg_arena_new_child(job->arena);
        const HgPartQuery part =
            hg_part_query_new(arena, job->query, group, hg_find_parts(arena, influence, group->seeds));
        answer = solve_part(job, part, job->proof_requested);
        if (answer.run != NULL)
            extend_witness(job, influence, (HgPartRun){answer.run, part.cone, part.idle_rule},
                           hg_arena_printf(arena, "%s, on an independent part", answer.method));
        if (answer.verdict != HG_HOLDS)
            return true;
        if (job->proof_requested)
            json_array_append(proofs, answer.proof);
        exact_bound = exact_bound < 0 || answer.exact_bound < 0 ? -1 : MAX(exact_bound, answer.exact_bound);
        hg_arena_free(arena);
    }
    hg_job_report_proof(job, groups.count == 1
                                 ? hg_arena_printf(job->arena, "%s, on an independent part", answer.method)
                                 : hg_arena_printf(job->arena,
                                                   "%zu subqueries on independent parts, the last by %s",
                                                   groups.count, answer.method));
    if (exact_bound >= 0)
        hg_job_set_exact_bound(job, (uint64_t)exact_bound);
    if (job->proof_requested)
        hg_job_attach_proof(job, json_pack("{ss sO}", "kind", "parts", "proofs", proofs));
    return true;
}

/* The `slice` engine covers state claims. A witness seldom extends, since the other components depend on the
 * cone; the other engines then continue. */
bool hg_decide_on_cone(HgJob *job, const HgInfluence *influence)
{
    if (job->query->claim == NULL || !hg_job_allows_reduction(job, HG_REDUCTION_CONE))
        return false;
    const HgClaimGroup group = hg_query_get_whole_group(job->arena, job->query);
    const bool *cone = hg_find_cone(job->arena, influence, group.seeds);
    if (!is_proper_cone(job->model, cone))
        return false;
    size_t kept_count = 0;
    for (HgIndex component = 0; component < job->model->components.count; component++)
        kept_count += cone[component];
    hg_job_log_reduction(job, HG_REDUCTION_CONE, "keeps %zu of %zu components", kept_count,
                         job->model->components.count);
    hg_job_take_priority(job);
    const HgPartQuery part = hg_part_query_new(job->arena, job->query, &group, cone);
    const HgAnswer answer = solve_part(job, part, job->proof_requested);
    if (answer.verdict == HG_UNKNOWN)
        return true;
    const char *method = hg_arena_printf(job->arena, "%s, on the cone of influence", answer.method);
    if (answer.run != NULL) {
        const HgPartRun primary = {answer.run, cone, part.idle_rule};
        hg_report_candidate(job, method, hg_run_interleave(job->arena, job->model, primary, NULL, 0));
        return true;
    }
    hg_report_implied_proof(job, method, "cone", answer);
    return true;
}
