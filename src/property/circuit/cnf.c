#include "property/circuit/cnf.h"

struct HgCnfFrame {
    HgNodeMap literals;
    HgCnf *cnf;
    struct HgCnfFrame *previous;   /* NULL in frame 0 */
    const HgCnfLiteral *selectors; /* of the commands that lead here */
    HgIntern *counters;            /* keys: a threshold, a prefix of the inputs of a threshold gate */
    HgIndices counter_literals;
};

const char *const hg_obligation_names[] = {"initiation", "consecution"};

HgCnfLiteral hg_cnf_add_variable(HgCnf *cnf)
{
    return 2 * cnf->variable_count++;
}

/* A sequential counter (Sinz), shared by all gates whose inputs have a common prefix. */
static HgCnfLiteral encode_counter(struct HgCnfFrame *frame, HgGate gate)
{
    if (gate.threshold == 0 || gate.threshold > gate.count)
        return gate.threshold == 0 ? HG_SIGNAL_TRUE : HG_SIGNAL_FALSE;
    HgCnf *cnf = frame->cnf;
    cnf->clause.count = 0;
    HG_PUSH(cnf->arena, cnf->clause, gate.threshold);
    HG_APPEND(cnf->arena, cnf->clause, gate);
    hg_budget_charge(hg_arena_get_budget(cnf->arena), 1 + gate.count / 8);
    const HgIndex key = HG_INTERN_VECTOR(frame->counters, cnf->clause);
    if (key < frame->counter_literals.count)
        return frame->counter_literals.at[key];
    const HgCnfLiteral output = hg_cnf_add_variable(cnf);
    HG_PUSH(cnf->arena, frame->counter_literals, output);
    const HgCnfLiteral last = hg_node_map_apply(&frame->literals, gate.at[gate.count - 1]);
    const HgCnfLiteral reached = encode_counter(frame, (HgGate){gate.at, gate.count - 1, gate.threshold});
    const HgCnfLiteral one_less =
        encode_counter(frame, (HgGate){gate.at, gate.count - 1, gate.threshold - 1});
    HG_ADD_CLAUSE(cnf->sink, reached ^ 1, output);
    HG_ADD_CLAUSE(cnf->sink, one_less ^ 1, last ^ 1, output);
    HG_ADD_CLAUSE(cnf->sink, output ^ 1, reached, last);
    HG_ADD_CLAUSE(cnf->sink, output ^ 1, one_less);
    return output;
}

/* The latch `node` has the value that the selected command gives it, or else its previous value. */
static void define_latch(struct HgCnfFrame *frame, HgIndex node, HgCnfLiteral latch)
{
    HgCnf *cnf = frame->cnf;
    for (HgIndex negated = 0; negated < 2; negated++) {
        HgIndices causes = {0};
        HG_PUSH(cnf->arena, causes, latch ^ negated ^ 1);
        HG_PUSH(cnf->arena, causes, hg_node_map_apply(&frame->previous->literals, 2 * node + negated));
        HG_EACH (write, cnf->system->writes[node]) {
            if ((write->next ^ negated) == HG_SIGNAL_FALSE)
                continue;
            const HgCnfLiteral value = hg_node_map_apply(&frame->previous->literals, write->next ^ negated);
            HG_ADD_CLAUSE(cnf->sink, frame->selectors[write->command] ^ 1, value ^ 1, latch ^ negated);
            HG_PUSH(cnf->arena, causes, frame->selectors[write->command]);
        }
        cnf->sink.add_clause(cnf->sink.data, causes.at, causes.count);
    }
}

static HgIndex encode_node(HgNodeMap *map, HgIndex node)
{
    struct HgCnfFrame *frame = (struct HgCnfFrame *)map;
    HgCnf *cnf = frame->cnf;
    const HgGate gate = map->circuit->nodes.at[node];
    if (gate.threshold != gate.count)
        return encode_counter(frame, gate);
    const HgCnfLiteral output = hg_cnf_add_variable(cnf);
    if (gate.count == 0 && frame->previous != NULL)
        define_latch(frame, node, output);
    if (gate.count == 0)
        return output;
    cnf->clause.count = 0;
    HG_PUSH(cnf->arena, cnf->clause, output);
    HG_EACH (input, gate) {
        const HgCnfLiteral literal = hg_node_map_apply(map, *input);
        HG_ADD_CLAUSE(cnf->sink, output ^ 1, literal);
        HG_PUSH(cnf->arena, cnf->clause, literal ^ 1);
    }
    cnf->sink.add_clause(cnf->sink.data, cnf->clause.at, cnf->clause.count);
    return output;
}

static void add_frame(HgCnf *cnf, struct HgCnfFrame *previous, const HgCnfLiteral *selectors)
{
    struct HgCnfFrame *frame = HG_NEW(cnf->arena, struct HgCnfFrame, 1);
    *frame = (struct HgCnfFrame){
        .literals = {.circuit = cnf->system->circuit, .arena = cnf->arena, .compute = encode_node},
        .cnf = cnf,
        .previous = previous,
        .selectors = selectors,
        .counters = hg_intern_new(cnf->arena, 0)};
    HG_PUSH(cnf->arena, cnf->frames, frame);
}

HgCnfLiteral hg_cnf_encode_signal(HgCnf *cnf, size_t frame, HgSignal signal)
{
    return hg_node_map_apply(&cnf->frames.at[frame]->literals, signal);
}

/* Pairwise for a few literals, and otherwise Chen's product encoding, which has about 2 * sqrt(count) new
 * variables. */
static void require_at_most_one(HgCnf *cnf, const HgCnfLiteral *literals, size_t count)
{
    enum { MAX_PAIRWISE = 12 };
    if (count <= MAX_PAIRWISE) {
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j < i; j++)
                HG_ADD_CLAUSE(cnf->sink, literals[i] ^ 1, literals[j] ^ 1);
        return;
    }
    size_t width = 1;
    while (width * width < count)
        width++;
    HgCnfLiteral *rows = HG_NEW(cnf->arena, HgCnfLiteral, 2 * width), *columns = rows + width;
    for (size_t i = 0; i < 2 * width; i++)
        rows[i] = hg_cnf_add_variable(cnf);
    for (size_t i = 0; i < count; i++) {
        HG_ADD_CLAUSE(cnf->sink, literals[i] ^ 1, rows[i / width]);
        HG_ADD_CLAUSE(cnf->sink, literals[i] ^ 1, columns[i % width]);
    }
    require_at_most_one(cnf, rows, width);
    require_at_most_one(cnf, columns, width);
}

HgCnf *hg_cnf_new(HgArena *arena, const HgSymbolicSystem *system, HgClauseSink sink)
{
    HgCnf *cnf = HG_NEW(arena, HgCnf, 1);
    *cnf = (HgCnf){.arena = arena, .system = system, .sink = sink, .variable_count = 1};
    HG_ADD_CLAUSE(cnf->sink, HG_SIGNAL_TRUE);
    add_frame(cnf, NULL, NULL);
    for (HgIndex node = 1; node <= system->circuit->latch_count; node++)
        hg_cnf_encode_signal(cnf, 0, 2 * node);
    HG_EACH (variable, system->variables) {
        if (variable->values.at[0] % 2 == 1)
            continue; /* a Boolean or a constant */
        HgCnfLiteral values[HG_MAX_VARIABLE_VALUES];
        for (size_t i = 0; i < variable->values.count; i++)
            values[i] = hg_cnf_encode_signal(cnf, 0, variable->values.at[i]);
        sink.add_clause(sink.data, values, variable->values.count);
        require_at_most_one(cnf, values, variable->values.count);
    }
    return cnf;
}

const HgCnfLiteral *hg_cnf_add_transition(HgCnf *cnf)
{
    const HgSymbolicSystem *system = cnf->system;
    const size_t frame = cnf->frames.count - 1;
    HgCnfLiteral *selectors = HG_NEW(cnf->arena, HgCnfLiteral, system->commands.count);
    for (size_t i = 0; i < system->commands.count; i++) {
        selectors[i] = hg_cnf_add_variable(cnf);
        const HgCnfLiteral guard = hg_cnf_encode_signal(cnf, frame, system->commands.at[i].guard);
        HG_ADD_CLAUSE(cnf->sink, selectors[i] ^ 1, guard);
    }
    require_at_most_one(cnf, selectors, system->commands.count);
    add_frame(cnf, cnf->frames.at[frame], selectors);
    return selectors;
}

void hg_cnf_exclude_orbit(HgCnf *cnf, HgOrbit *orbit, HgCnfLiteral condition)
{
    HgIndices clause = {0};
    HgSignals cube;
    for (size_t index = 0; hg_orbit_get_cube(orbit, index, &cube); index++) {
        clause.count = 0;
        HG_EACH (signal, cube)
            HG_PUSH(orbit->arena, clause, hg_cnf_encode_signal(cnf, 0, *signal ^ 1));
        HG_PUSH(orbit->arena, clause, condition ^ 1);
        cnf->sink.add_clause(cnf->sink.data, clause.at, clause.count);
    }
}

void hg_cnf_exclude_images(HgCnf *cnf, HgAutomorphisms generators, HgSignals cube)
{
    g_autoptr(HgArena) scratch = hg_arena_new_child(cnf->arena);
    hg_cnf_exclude_orbit(cnf, hg_orbit_new(scratch, generators, cube), HG_SIGNAL_TRUE);
}

HgCubes hg_cnf_encode_obligations(HgCnf *cnf, HgObligationKind kind, HgAutomorphisms generators,
                                  HgCubes cubes)
{
    const bool is_consecution = kind == HG_OBLIGATION_CONSECUTION;
    if (is_consecution) {
        hg_cnf_add_transition(cnf);
    } else {
        const HgCnfLiteral initial = hg_cnf_encode_signal(
            cnf, 0,
            hg_build_union_of_images(cnf->arena, cnf->system->circuit, generators, cnf->system->initial));
        HG_ADD_CLAUSE(cnf->sink, initial);
    }
    HgCubes obligations = {0};
    HG_EACH (cube, cubes) {
        if (is_consecution)
            hg_cnf_exclude_images(cnf, generators, *cube);
        HgIndices assumptions = {0};
        HG_EACH (signal, *cube)
            HG_PUSH(cnf->arena, assumptions, hg_cnf_encode_signal(cnf, is_consecution, *signal));
        HG_PUSH(cnf->arena, obligations, assumptions);
    }
    if (is_consecution) {
        HgIndices assumptions = {0};
        HG_PUSH(cnf->arena, assumptions, hg_cnf_encode_signal(cnf, 0, cnf->system->target));
        HG_PUSH(cnf->arena, obligations, assumptions);
    }
    return obligations;
}
