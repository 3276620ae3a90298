#include "engines/symbolic/circuit_symmetry.h"

#include "engines/symbolic/constant_propagation.h"
#include "runtime/tuning.h"

#include <nauty/nausparse.h>

/* The graph is undirected. The colour of a gate has its depth, which orients the edges. */
typedef enum {
    VERTEX_GATE,
    VERTEX_NEGATION,
    VERTEX_UPDATE,
    VERTEX_WRITE,
    VERTEX_COMMAND,
    VERTEX_VARIABLE
} VertexKind;

typedef struct {
    HgNodeMap depths;
    const HgSignal *constants;
    HgArena *arena;
    const HgSymbolicSystem *system;
    HgIntern *keys, *colors;
    HG_VECTOR(uint64_t) vertices; /* the colour, above the vertex's number */
    HG_VECTOR(uint64_t) edges;    /* the source, above the target; in both directions */
    HgIndex *signal_vertices;     /* plus 1 */
    HG_VECTOR(HgIndex *) permutations;
    int64_t remaining_work;
    sparsegraph graph;
    int *labels, *partition;
} SymmetrySearch;

/* nauty's callbacks take no data. */
static _Thread_local SymmetrySearch *current_search;

static HgIndex add_vertex(SymmetrySearch *self, VertexKind kind, HgIndex depth, HgIndex attribute)
{
    const HgIndex color[] = {kind, depth, attribute}, vertex = (HgIndex)self->vertices.count;
    HG_PUSH(self->arena, self->vertices,
            (uint64_t)hg_intern(self->colors, color, sizeof color) << 32 | vertex);
    return vertex;
}

static void add_edge(SymmetrySearch *self, uint64_t left, uint64_t right)
{
    hg_budget_charge(hg_arena_get_budget(self->arena), 2);
    HG_PUSH(self->arena, self->edges, left << 32 | right);
    HG_PUSH(self->arena, self->edges, right << 32 | left);
}

static HgIndex get_signal_vertex(SymmetrySearch *self, HgSignal signal)
{
    const HgIndex depth = hg_node_map_apply(&self->depths, signal & ~1U);
    if (self->signal_vertices[signal] == 0) {
        self->signal_vertices[signal] = add_vertex(self, VERTEX_NEGATION, depth, 0) + 1;
        add_edge(self, self->signal_vertices[signal] - 1, self->signal_vertices[signal ^ 1] - 1);
    }
    return self->signal_vertices[signal] - 1;
}

/* Returns the depth of the node. */
static HgIndex add_gate(HgNodeMap *depths, HgIndex node)
{
    SymmetrySearch *self = (SymmetrySearch *)depths;
    const HgGate gate = depths->circuit->nodes.at[node];
    HgIndex depth = 0;
    HG_EACH (input, gate)
        depth = MAX(depth, depths->images.at[*input / 2] + 1);
    const HgIndex vertex = add_vertex(self, VERTEX_GATE, depth, gate.threshold);
    self->signal_vertices[2 * node] = vertex + 1;
    HG_EACH (input, gate)
        add_edge(self, vertex, get_signal_vertex(self, *input));
    return depth;
}

/* The vertex with these neighbours. Equal updates and commands share one. */
static HgIndex intern_vertex(SymmetrySearch *self, HgIndices *vertices_by_key, VertexKind kind,
                             HgIndices neighbors)
{
    const HgIndex key = hg_intern(self->keys, neighbors.at, neighbors.count * sizeof(HgIndex));
    if (key == vertices_by_key->count) {
        HG_PUSH(self->arena, *vertices_by_key, add_vertex(self, kind, 0, 0));
        HG_EACH (neighbor, neighbors)
            add_edge(self, vertices_by_key->at[key], *neighbor);
    }
    return vertices_by_key->at[key];
}

/* Vertex i is node i, for the constant and the latches. */
static void add_system(SymmetrySearch *self, HgSignal preserved)
{
    const HgSymbolicSystem *system = self->system;
    const HgIndex latch_count = system->circuit->latch_count;
    for (HgIndex node = 0; node <= latch_count; node++)
        get_signal_vertex(self, 2 * node);
    const HgIndex first_write = (HgIndex)self->vertices.count;
    for (HgIndex node = 0; node <= latch_count; node++)
        add_edge(self, add_vertex(self, VERTEX_WRITE, 0, 0), node);
    add_edge(self, add_vertex(self, VERTEX_VARIABLE, 1, 0), get_signal_vertex(self, preserved));
    HgIndices vertices_by_key = {0}, neighbors = {0};
    HG_EACH (variable, system->variables) {
        if (variable->values.at[0] % 2 == 1)
            continue;
        const HgIndex vertex = add_vertex(self, VERTEX_VARIABLE, 0, 0);
        HG_EACH (value, variable->values)
            add_edge(self, vertex, *value / 2);
    }
    HG_EACH (command, system->commands) {
        neighbors.count = 0;
        HG_PUSH(self->arena, neighbors, get_signal_vertex(self, command->guard));
        HG_EACH (update, command->updates) {
            HgIndex ends[] = {first_write + update->latch / 2, get_signal_vertex(self, update->next)};
            HG_PUSH(self->arena, neighbors,
                    intern_vertex(self, &vertices_by_key, VERTEX_UPDATE, (HgIndices){ends, 2, 0}));
        }
        intern_vertex(self, &vertices_by_key, VERTEX_COMMAND, neighbors);
    }
}

static int compare_keys(gconstpointer a, gconstpointer b)
{
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static void build_graph(SymmetrySearch *self)
{
    const size_t count = self->vertices.count;
    sparsegraph *graph = &self->graph;
    *graph = (sparsegraph){.nv = (int)count,
                           .v = HG_NEW(self->arena, size_t, count + 1),
                           .d = HG_NEW(self->arena, int, count),
                           .e = HG_NEW(self->arena, int, self->edges.count)};
    HG_EACH (edge, self->edges)
        graph->v[(*edge >> 32) + 1]++;
    for (size_t vertex = 0; vertex < count; vertex++)
        graph->v[vertex + 1] += graph->v[vertex];
    HG_EACH (edge, self->edges) {
        const size_t source = *edge >> 32;
        int *next = graph->e + graph->v[source] + graph->d[source];
        *next = (int)(uint32_t)*edge;
        if (graph->d[source] == 0 || next[-1] != *next) { /* the repeated inputs of a gate are adjacent */
            graph->d[source]++;
            graph->nde++;
        }
    }
    qsort(self->vertices.at, count, sizeof(uint64_t), compare_keys);
    self->labels = HG_NEW(self->arena, int, count);
    self->partition = HG_NEW(self->arena, int, count);
    for (size_t i = 0; i < count; i++) {
        self->labels[i] = (int)(uint32_t)self->vertices.at[i];
        self->partition[i] = i + 1 < count && self->vertices.at[i] >> 32 == self->vertices.at[i + 1] >> 32;
    }
}

/* NOLINTBEGIN(readability-non-const-parameter): nauty's signatures */
static void record_permutation(G_GNUC_UNUSED int number, int *permutation, G_GNUC_UNUSED int *orbits,
                               G_GNUC_UNUSED int orbit_count, G_GNUC_UNUSED int fixed_vertex,
                               G_GNUC_UNUSED int vertex_count)
{
    SymmetrySearch *self = current_search;
    const size_t count = self->system->circuit->latch_count + 1;
    for (size_t node = 0; node < count; node++) {
        if (permutation[node] != (int)node && self->constants[node] > HG_SIGNAL_TRUE) {
            HG_PUSH(self->arena, self->permutations, HG_COPY(self->arena, HgIndex, permutation, count));
            return;
        }
    }
}

static void charge_search_node(G_GNUC_UNUSED graph *graph, G_GNUC_UNUSED int *labels,
                               G_GNUC_UNUSED int *partition, G_GNUC_UNUSED int level,
                               G_GNUC_UNUSED int cell_count, G_GNUC_UNUSED int target_cell,
                               G_GNUC_UNUSED int code, G_GNUC_UNUSED int row_words, int vertex_count)
{
    HgBudget *budget = hg_arena_get_budget(current_search->arena);
    hg_budget_charge(budget, vertex_count);
    if ((current_search->remaining_work -= vertex_count) < 0)
        hg_budget_stop(budget, HG_STOP_INCONCLUSIVE);
}
/* NOLINTEND(readability-non-const-parameter) */

static void run_nauty(gpointer data)
{
    SymmetrySearch *self = current_search = data;
    DEFAULTOPTIONS_SPARSEGRAPH(options);
    options.defaultptn = false;
    options.tc_level = 0;
    options.userautomproc = record_permutation;
    options.usernodeproc = charge_search_node;
    statsblk statistics;
    sparsenauty(&self->graph, self->labels, self->partition, HG_NEW(self->arena, int, self->vertices.count),
                &options, &statistics, NULL);
}

static void release_nauty(void)
{
    nauty_freedyn();
    nautil_freedyn();
    nausparse_freedyn();
}

/* Generators that map `preserved` to itself, without those that move only constant latches. */
static HgAutomorphisms find_generators(HgArena *arena, const HgSymbolicSystem *system, HgSignal preserved,
                                       const HgSignal *constants)
{
    HgBudget *budget = hg_arena_get_budget(arena);
    HgArena *scratch = hg_arena_new_child(arena);
    SymmetrySearch self = {.constants = constants,
                           .depths = {.circuit = system->circuit, .arena = scratch, .compute = add_gate},
                           .arena = scratch,
                           .system = system,
                           .keys = hg_intern_new(scratch, 0),
                           .colors = hg_intern_new(scratch, 3 * sizeof(HgIndex)),
                           .signal_vertices = HG_NEW(scratch, HgIndex, 2 * system->circuit->nodes.count),
                           .remaining_work = HG_TUNED(budget, circuit_symmetry_work)};
    add_system(&self, preserved);
    build_graph(&self);
    const HgStop stop = hg_budget_run(budget, run_nauty, &self);
    release_nauty();
    if (stop != HG_STOP_NONE && stop != HG_STOP_INCONCLUSIVE)
        hg_budget_stop(budget, stop);
    HgAutomorphisms generators = {0};
    HG_EACH (permutation, self.permutations) {
        HgAutomorphism *generator = hg_automorphism_new(
            arena, system, HG_COPY(arena, HgIndex, *permutation, system->circuit->latch_count + 1));
        if (generator != NULL)
            HG_PUSH(arena, generators, generator);
    }
    hg_arena_free(scratch);
    return generators;
}

HgAutomorphisms hg_find_circuit_symmetries(HgArena *arena, const HgSymbolicSystem *system)
{
    return find_generators(arena, system, system->initial, hg_find_constant_latches(arena, system));
}

static size_t count_moved_latches(const HgSymbolicSystem *system, HgAutomorphisms generators)
{
    size_t count = 0;
    for (HgIndex node = 1; node <= system->circuit->latch_count; node++) {
        bool is_moved = false;
        HG_EACH (generator, generators)
            is_moved |= (*generator)->latches[node] != node;
        count += is_moved;
    }
    return count;
}

HgAutomorphisms hg_find_safety_symmetries(HgArena *arena, const HgSymbolicSystem *system)
{
    enum { MAX_INITIAL_IMAGES = 256 };
    const HgSignal *constants = hg_find_constant_latches(arena, system);
    const HgAutomorphisms initial_generators = find_generators(arena, system, system->initial, constants);
    const size_t threshold = 2 * count_moved_latches(system, initial_generators);
    if (threshold >= system->circuit->latch_count)
        return initial_generators;
    const HgAutomorphisms target_generators = find_generators(arena, system, system->target, constants);
    HgOrbit *orbit = hg_orbit_new(arena, target_generators, (HgSignals){&(HgSignal){system->initial}, 1, 0});
    return count_moved_latches(system, target_generators) > threshold &&
                   hg_list_signal_images(orbit, MAX_INITIAL_IMAGES).count < MAX_INITIAL_IMAGES
               ? target_generators
               : initial_generators;
}
