/* Termination under fairness to components, where the layout has no multiplexing inside a cycle. Such
 * fairness changes nothing (Masson and Schnoebelen, Corollary 5.3), so plain termination decides it.
 *
 * A loop is made fair as in their proof. The communication graph of the loop has a source SCC, the group. It
 * runs alone, and every channel that it does not consume stays empty. The group's channels have no other
 * reader, or never change. So each other component runs in isolation, with all that it sends lost, until it
 * is disabled or repeats a state. */
#include "engines/loop_unrolling.h"
#include "engines/proof.h"
#include "layout/class.h"
#include "model/stepper.h"
#include "property/subqueries/subquery.h"
#include "trace/replay.h"
#include "util/intern.h"
#include "util/reachability.h"

/* Vertices are the components, then the channels. */
typedef struct {
    HgJob *job;
    const HgRun *unfair;
    bool *in_group;
    HgStepper *stepper;
    HgConfig *config; /* where the fair loop starts */
    HgRun *fair;
} FairRunBuilder;

static const char METHOD[] = "plain termination, which this layout makes insensitive to fairness "
                             "(Masson and Schnoebelen, Corollary 5.3)";

static HgIndex get_channel_vertex(const FairRunBuilder *builder, HgIndex channel)
{
    return (HgIndex)builder->job->model->components.count + channel;
}

static HgIndex get_component(const FairRunBuilder *builder, const HgStep *step)
{
    return builder->job->model->rules.at[step->rule].component;
}

static HgWalk *walk_stem(const FairRunBuilder *builder)
{
    HgWalk *walk = hg_walk_new(builder->job->arena, builder->unfair);
    while (walk->taken < builder->unfair->loop && hg_walk_advance(walk))
        hg_budget_charge(builder->job->budget, 1);
    return walk;
}

/* After searches from all components of the loop, the last root lies in a source SCC. */
static void find_group(FairRunBuilder *builder)
{
    HgArena *arena = builder->job->arena;
    const HgIndex vertex_count = get_channel_vertex(builder, (HgIndex)builder->job->model->channels.count);
    HgEdgeList edges = {0};
    HgIndices components = {0};
    for (HgWalk *walk = walk_stem(builder); hg_walk_advance(walk);) {
        const HgIndex component = get_component(builder, walk->step);
        HG_PUSH(arena, components, component);
        HG_EACH (transfer, walk->step->transfers) {
            if (transfer->receives.count > 0)
                HG_PUSH(arena, edges, {get_channel_vertex(builder, transfer->channel), component});
            if (transfer->sends.count > 0)
                HG_PUSH(arena, edges, {component, get_channel_vertex(builder, transfer->channel)});
        }
    }
    HgAdjacency *successors = hg_adjacency_new(arena, vertex_count, &edges, HG_FORWARD);
    bool *marked = HG_NEW(arena, bool, vertex_count);
    HgIndex root = HG_NONE;
    HG_EACH (component, components)
        if (!marked[*component])
            hg_adjacency_mark(successors, root = *component, marked);
    builder->in_group = HG_NEW(arena, bool, vertex_count);
    hg_adjacency_mark(hg_adjacency_new(arena, vertex_count, &edges, HG_BACKWARD), root, builder->in_group);
}

static void copy_stem(FairRunBuilder *builder)
{
    builder->fair = hg_run_copy(builder->job->arena, builder->unfair);
    builder->fair->moves.count = builder->unfair->loop;
    builder->config = walk_stem(builder)->config;
    for (HgIndex channel = 0; channel < builder->job->model->channels.count; channel++)
        if (!builder->in_group[get_channel_vertex(builder, channel)])
            hg_config_put(builder->config, channel, (HgWord){0});
    hg_run_keep_all(builder->fair, builder->config->contents);
}

/* The group's channels hold `contents` after the move, and the others nothing. */
static void add_move(FairRunBuilder *builder, const HgStep *step, const HgWord *contents)
{
    hg_budget_charge(builder->job->budget, 1);
    hg_run_add(builder->fair, step->rule, step->partner);
    HG_EACH (transfer, step->transfers) {
        const bool kept = builder->in_group[get_channel_vertex(builder, transfer->channel)];
        hg_run_keep(builder->fair, transfer->channel, kept ? contents[transfer->channel] : (HgWord){0});
    }
}

static const HgStep *find_enabled_step(FairRunBuilder *builder, const HgControl *control, HgIndex component)
{
    const HgSteps steps = hg_stepper_list_steps(builder->stepper, control);
    HG_EACH (step, steps)
        if ((*step)->fault == NULL && get_component(builder, *step) == component &&
            hg_step_is_enabled(builder->job->model, *step, builder->config->contents))
            return *step;
    return NULL;
}

typedef HG_VECTOR(const HgStep *) Steps;

/* Adds to the stem the moves that `component` makes alone, up to its cycle, which goes to `cycles`. */
static void run_component(FairRunBuilder *builder, HgControl *control, HgIndex component, Steps *cycles)
{
    HgArena *arena = hg_arena_new_child(builder->job->arena);
    const size_t bytes = builder->job->model->control_words * sizeof *control;
    HgIntern *visited = hg_intern_new(arena, bytes);
    Steps steps = {0};
    size_t cycle;
    while ((cycle = hg_intern(visited, control, bytes)) == steps.count) {
        const HgStep *step = find_enabled_step(builder, control, component);
        if (step == NULL)
            break;
        HG_PUSH(arena, steps, step);
        hg_step_patch(step, control);
    }
    for (size_t i = 0; i < cycle; i++)
        add_move(builder, steps.at[i], builder->config->contents);
    for (size_t i = cycle; i < steps.count; i++)
        HG_PUSH(builder->job->arena, *cycles, steps.at[i]);
    hg_arena_free(arena);
}

static HgRun *build_fair_run(HgJob *job, const HgRun *unfair)
{
    const HgModel *model = job->model;
    FairRunBuilder builder = {.job = job, .unfair = unfair, .stepper = hg_stepper_new(job->arena, model)};
    find_group(&builder);
    copy_stem(&builder);
    HgControl *control = HG_NEW(job->arena, HgControl, model->control_words);
    hg_control_pack(model, builder.config->values, control);
    Steps cycles = {0};
    for (HgIndex component = 0; component < model->components.count; component++)
        if (!builder.in_group[component])
            run_component(&builder, control, component, &cycles);

    builder.fair->loop = (HgIndex)builder.fair->moves.count;
    HG_EACH (step, cycles)
        add_move(&builder, *step, builder.config->contents);
    for (HgWalk *walk = walk_stem(&builder); hg_walk_advance(walk);)
        if (builder.in_group[get_component(&builder, walk->step)])
            add_move(&builder, walk->step, walk->config->contents);
    hg_run_keep_all(builder.fair, builder.config->contents);
    return builder.fair;
}

static void decide_query(HgJob *job)
{
    if (!hg_layout_is_insensitive(hg_layout_extract(job->arena, job->model)))
        return;
    const HgProperty *unassumed = hg_property_drop_assumptions(job->arena, job->query->property);
    const HgAnswer answer = hg_job_run_subquery(job, job->model, unassumed, job->proof_requested);
    HgRun *fair = answer.verdict == HG_VIOLATED ? build_fair_run(job, answer.run) : NULL;
    /* Components may share ghost variables, whose values may repeat only after several iterations. An
     * assignment to one may fault, which disables a step of the loop. */
    if (fair != NULL && hg_run_unroll_loop(job->arena, fair, SIZE_MAX) &&
        hg_replay(job->arena, job->query, fair).error == NULL)
        hg_job_report_witness(job, METHOD, fair);
    if (answer.verdict == HG_HOLDS)
        hg_report_implied_proof(job, METHOD, "unassumed", answer);
}

static uint32_t get_weight(const HgQuery *query)
{
    const HgProperty *property = query->property;
    if (property->kind != HG_CLAIM_TERMINATES || property->assumptions.count == 0 ||
        query->model->has_unbounded_reliable)
        return HG_WEIGHT_NONE;
    HG_EACH (assumption, property->assumptions)
        if (assumption->kind > HG_ASSUME_STRONG || assumption->tasks != HG_TASKS_COMPONENTS)
            return HG_WEIGHT_NONE;
    return HG_WEIGHT_HIGH;
}

const HgEngine hg_insensitivity_engine = {"insensitivity", HG_START_INSTANT, get_weight, decide_query};
