/* Covers a net by state machines, with one call of a SAT solver for each, and decides fair termination on
 * their variables. A search is many times faster there than on markings. */
#include "engines/engine.h"
#include "engines/liveness/sweep.h"
#include "engines/proof.h"
#include "property/counting/state_machines.h"
#include "solver/sat.h"

enum { MAX_PLACES = 4096 };

/* The variable place + 1 says that the place is in the machine. */
static HgIndex get_literal(HgIndex place, bool is_member)
{
    return 2 * (place + 1) + !is_member;
}

static void require_at_most_one_token(HgJob *job, HgSatSolver *solver, HgNetArcs arcs)
{
    HG_EACH (arc, arcs)
        for (const HgNetArc *other = arcs.at; other < arc + (arc->tokens > 1); other++) {
            hg_budget_charge(job->budget, 1);
            hg_sat_add_clause(
                solver, (HgIndex[]){get_literal(arc->place, false), get_literal(other->place, false)}, 2);
        }
}

/* Requires a place of `arcs` in the machine if `condition` is, or always if that is HG_NONE. */
static void require_member(HgJob *job, HgSatSolver *solver, HgNetArcs arcs, HgIndex condition)
{
    g_autoptr(HgArena) scratch = hg_arena_new_child(job->arena);
    HgIndices clause = {0};
    if (condition != HG_NONE)
        HG_PUSH(scratch, clause, get_literal(condition, false));
    HG_EACH (arc, arcs)
        HG_PUSH(scratch, clause, get_literal(arc->place, true));
    hg_sat_add_clause(solver, clause.at, clause.count);
}

static HgSatSolver *encode_state_machine(HgJob *job, const HgNet *net)
{
    HgSatSolver *solver = hg_sat_new(job->arena);
    HgArcVector marking = {0};
    for (HgIndex place = 0; place < net->places.count; place++)
        if (net->places.at[place].initial > 0)
            HG_PUSH(job->arena, marking, {place, net->places.at[place].initial});
    require_at_most_one_token(job, solver, hg_arcs_normalize(&marking));
    require_member(job, solver, hg_arcs_normalize(&marking), HG_NONE);
    HG_EACH (transition, net->transitions) {
        const HgNetArcs sides[] = {transition->takes, transition->gives};
        for (size_t side = 0; side < 2; side++) {
            require_at_most_one_token(job, solver, sides[side]);
            HG_EACH (arc, sides[side])
                require_member(job, solver, sides[1 - side], arc->place);
        }
    }
    return solver;
}

/* Returns false if some place is in no state machine. */
static bool cover_places(HgJob *job, const HgNet *net, HgStateMachines *machines)
{
    HgSatSolver *solver = encode_state_machine(job, net);
    bool *is_covered = HG_NEW(job->arena, bool, net->places.count);
    for (HgIndex seed = 0; seed < net->places.count; seed++) {
        if (is_covered[seed])
            continue;
        if (!hg_sat_solve(solver, (HgIndices){&(HgIndex){get_literal(seed, true)}, 1, 1}))
            return false;
        HgIndices machine = {0};
        for (HgIndex place = 0; place < net->places.count; place++)
            if (hg_sat_get_value(solver, get_literal(place, true))) {
                HG_PUSH(job->arena, machine, place);
                is_covered[place] = true;
            }
        HG_PUSH(job->arena, *machines, machine);
    }
    return true;
}

static void run_sweep(HgJob *job, G_GNUC_UNUSED gpointer data)
{
    hg_sweep_engine.run(job);
}

static void run_state_machines(HgJob *job)
{
    if (!hg_state_machines_apply(job->arena, job->query))
        return;
    /* Where `constraints` answers at all, it is mostly faster than any search. */
    hg_job_defer(job, HG_TUNED(job->budget, state_machines_delay_ms));
    HgNet *net = hg_net_new(job->arena, job->model, false);
    hg_net_finish(net);
    HgStateMachines machines = {0};
    if (!cover_places(job, net, &machines))
        return;
    const HgSubquery subquery = hg_subquery_new_state_machines(job->arena, job->query, net, machines);
    const HgAnswer answer = hg_job_run_subtask(job, subquery.model, subquery.property, run_sweep, NULL);
    if (answer.verdict != HG_HOLDS)
        return;
    hg_job_report_proof(job,
                        hg_arena_printf(job->arena, "%s, on the state machines of the net", answer.method));
    if (!job->proof_requested)
        return;
    HgVarintWriter table = {0};
    HG_EACH (machine, machines)
        hg_put_indices(job->arena, &table, machine->at, machine->count);
    json_t *proof = hg_proof_new(job->arena, "state-machines");
    hg_proof_set_table(job->arena, proof, "machines", &table);
    json_object_set(proof, "proof", answer.proof);
    hg_job_attach_proof(job, json_incref(proof));
}

static uint32_t get_weight(const HgQuery *query)
{
    return hg_query_is_termination(query) && hg_model_is_vas(query->model) &&
                   query->model->channels.count <= MAX_PLACES
               ? HG_WEIGHT_HIGH
               : HG_WEIGHT_NONE;
}

const HgEngine hg_state_machines_engine = {"state-machines", HG_START_FALLBACK, get_weight,
                                           run_state_machines};
