#include "verify/verification.h"

#include "runtime/system_limits.h"

HgVerification hg_verification_start(HgDecider *decider, const HgDecideOptions *options, const char *label,
                                     double fraction)
{
    HG_ASSERT(fraction > 0 && fraction <= 1);
    const int64_t now = g_get_monotonic_time();
    const bool has_timeout = options->timeout > 0 && options->timeout < 1e9;
    return (HgVerification){
        .limits = hg_limited_budget_new(
            options, has_timeout ? now + (int64_t)(fraction * options->timeout * G_USEC_PER_SEC) : INT64_MAX),
        .decider = decider,
        .options = options,
        .label = label,
        .start_time = now,
        .start_cpu_time = hg_get_process_cpu_time(),
        .arena = hg_arena_new(NULL)};
}

static HgPortfolio *create_portfolio(HgVerification *verification)
{
    HgPortfolio *portfolio = HG_NEW(verification->arena, HgPortfolio, 1);
    *portfolio = (HgPortfolio){.model = verification->decider->model,
                               .cache = verification->decider->cache,
                               .callback_data = verification,
                               .arena = verification->arena,
                               .exact_bound = -1};
    return portfolio;
}

static void finish_portfolio(HgVerification *verification, const HgPortfolio *portfolio,
                             HgScheduler *scheduler)
{
    hg_scheduler_free(scheduler);
    if (verification->internal_error == NULL)
        verification->internal_error = portfolio->internal_error;
}

typedef struct {
    HgBudget *budget;
    const HgProperty *property;
    HgPortfolio *portfolio;
    HgArena *arena;
} QueryRequest;

static void build_query(gpointer data)
{
    QueryRequest *request = data;
    request->arena = hg_arena_new(request->budget);
    request->portfolio->query = hg_query_new(request->arena, request->portfolio->model, request->property);
}

static HgPortfolio *run_portfolio(HgVerification *verification, HgPortfolio *portfolio,
                                  const HgProperty *property, const char *engine, int64_t deadline)
{
    QueryRequest request = {&verification->limits.budget, property, portfolio, NULL};
    hg_budget_run(&verification->limits.budget, build_query, &request);
    if (request.arena != NULL)
        hg_arena_detach(hg_arena_own(verification->arena, request.arena, (GDestroyNotify)hg_arena_free));
    if (portfolio->query == NULL)
        return portfolio;
    /* Every top-level query passes here, auxiliary ones included, so this is where to transform one: to
     * reduce the model, split the query or generalise a parameter. A transformation must leave in `portfolio`
     * the verdict, run and proof of the original query, against which they are replayed and checked. */
    HgScheduler *scheduler = hg_scheduler_new(verification->options, verification->label, deadline);
    hg_portfolio_run(portfolio, scheduler, engine);
    finish_portfolio(verification, portfolio, scheduler);
    HG_ASSERT((portfolio->verdict == HG_UNKNOWN) == (portfolio->winner == NULL));
    return portfolio;
}

static bool confirm_proof_request(HgEngineTask *winner)
{
    const HgVerification *verification = winner->portfolio->callback_data;
    return verification->options->proof_requested ||
           hg_verification_can_afford_check(verification, hg_engine_task_count_items(winner));
}

const HgPortfolio *hg_verification_solve(HgVerification *verification, const HgProperty *property)
{
    HgPortfolio *portfolio = create_portfolio(verification);
    portfolio->proof_requested =
        verification->options->proof_requested || hg_verification_can_afford_check(verification, 0);
    portfolio->confirm_proof_request = confirm_proof_request;
    portfolio->shard = verification->options->shard;
    return run_portfolio(verification, portfolio, property, verification->options->engine,
                         verification->limits.deadline);
}

const HgPortfolio *hg_verification_solve_auxiliary(HgVerification *verification, HgProperty property,
                                                   int64_t max_microseconds)
{
    const int64_t now = g_get_monotonic_time();
    property.name = property.text = verification->label;
    return run_portfolio(verification, create_portfolio(verification),
                         HG_COPY(verification->arena, HgProperty, &property, 1), NULL,
                         now + MIN(max_microseconds, verification->limits.deadline - now));
}

const HgPortfolio *hg_verification_run_job(HgVerification *verification, const HgQuery *query,
                                           void (*work)(HgJob *job, gpointer data), gpointer data)
{
    HgPortfolio *portfolio = create_portfolio(verification);
    portfolio->query = query;
    HgScheduler *scheduler =
        hg_scheduler_new(verification->options, verification->label, verification->limits.deadline);
    hg_portfolio_run_single(portfolio, scheduler, work, data);
    finish_portfolio(verification, portfolio, scheduler);
    return portfolio;
}

void hg_result_add_remark(HgResult *result, const char *remark)
{
    result->remark =
        result->remark == NULL ? remark : hg_arena_printf(result->arena, "%s; %s", result->remark, remark);
}
