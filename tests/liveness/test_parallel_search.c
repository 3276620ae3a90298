/* Searches on several threads against the same searches on one. */
#include "graph_builder.h"
#include "output/certificate.h"
#include "search/region.h"
#include "support/models.h"
#include "support/suite.h"

enum { THREAD_COUNT = 3 };

/* Makes even small searches parallel. */
static const char *const tuning[] = {"scheduler_startup_us=0", "bfs_min_parallel_width=8",
                                     "emptiness_chunk_nodes=16", NULL};

typedef struct {
    void (*work)(gpointer data, uint32_t index);
    gpointer data;
    _Atomic uint32_t next_index;
} Section;

static gpointer run_worker(gpointer data)
{
    Section *section = data;
    section->work(section->data, section->next_index++);
    return NULL;
}

static void run_threads(G_GNUC_UNUSED gpointer context, void (*work)(gpointer data, uint32_t index),
                        gpointer data)
{
    Section section = {work, data, 0};
    GThread *threads[THREAD_COUNT];
    for (size_t i = 0; i < THREAD_COUNT; i++)
        threads[i] = g_thread_new("test", run_worker, &section);
    for (size_t i = 0; i < THREAD_COUNT; i++)
        g_thread_join(threads[i]);
}

/* Sleeping makes the threads interleave even on one core. */
static bool sleep_briefly(G_GNUC_UNUSED gconstpointer context)
{
    g_usleep(20);
    return false;
}

/* Edges are short and mostly forward, so the SCCs have many sizes. */
static HgGraph *generate_graph(HgArena *arena, GRand *random, HgIndex node_count)
{
    HgGraph *graph = hg_graph_new(arena, 0);
    const int max_backward = g_rand_int_range(random, 1, 200),
              backward_period = g_rand_int_range(random, 2, 60);
    for (HgIndex node = 0; node < node_count; node++) {
        for (int count = g_rand_int_range(random, 1, 4); count > 0; count--) {
            const int offset = g_rand_int_range(random, 0, backward_period) == 0
                                   ? -g_rand_int_range(random, 0, max_backward)
                                   : g_rand_int_range(random, 1, 40);
            HG_PUSH(arena, graph->edges, {(HgIndex)MAX((int)node + offset, 0), 0});
        }
        add_node(graph, 0);
    }
    return graph;
}

/* Returns for each node the minimal node of its SCC, or HG_NONE if it lies on no cycle. Checks the order of
 * the nodes and the cuts. */
static const HgIndex *split_graph(HgArena *arena, const HgGraph *graph, HgExecutor executor)
{
    const size_t count = graph->nodes.count;
    const HgRegion region = {HG_NEW(arena, HgIndex, count), count, hg_cuts_new(arena, graph, executor)};
    HgIndex *components = HG_NEW(arena, HgIndex, count), *positions = HG_NEW(arena, HgIndex, count);
    for (HgIndex node = 0; node < count; node++) {
        region.at[node] = node;
        components[node] = HG_NONE;
    }
    const HgSccs sccs = hg_region_split(hg_splitter_new(arena, graph), region);
    HG_EACH (scc, sccs)
        for (HgIndex i = 0; i < scc->count; i++)
            components[region.at[scc->first + i]] = scc->min_node;
    for (HgIndex i = 0; i < count; i++)
        positions[region.at[i]] = i;
    size_t error_count = 0;
    for (HgIndex node = 0; node < count; node++)
        HG_EACH_EDGE (edge, graph, node) {
            const HgIndex target = graph->edges.at[edge].target;
            const bool is_inner =
                target < count && components[node] != HG_NONE && components[node] == components[target];
            error_count += region.at[positions[node]] != node;
            error_count += !is_inner && target < count && positions[target] >= positions[node];
            error_count += components[node] != HG_NONE && hg_is_cut(region.cuts, edge) == is_inner;
        }
    CU_ASSERT_EQUAL(error_count, 0);
    return components;
}

static void parallel_sccs_equal_sequential_sccs(void)
{
    enum { NODE_COUNT = 20000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 30; i++) {
        HgBudget budget = {.tuning = tuning};
        g_autoptr(HgArena) arena = hg_arena_new(&budget);
        const HgGraph *graph = generate_graph(arena, random, NODE_COUNT);
        const HgIndex *expected = split_graph(arena, graph, (HgExecutor){0});
        const HgIndex *actual =
            split_graph(arena, graph, (HgExecutor){THREAD_COUNT, NULL, run_threads, sleep_briefly});
        CU_ASSERT_EQUAL(memcmp(expected, actual, NODE_COUNT * sizeof *actual), 0);
    }
}

typedef struct {
    const char *path, *define, *property, *engine;
    HgVerdict verdict;
} Case;

/* Returns the state count of a proof, or the length of a safety witness; otherwise 0. */
static uint64_t decide_case(const Case *test_case, uint32_t thread_count)
{
    const HgLoadOptions load_options = {.defines = (const char *const[]){test_case->define, NULL}};
    g_autoptr(HgModel) model = test_load_model(test_case->path, &load_options);
    g_autoptr(HgArena) arena = hg_arena_new(NULL);
    g_autoptr(HgDecider) decider = hg_decider_new(model);
    const HgDecideOptions options = {.timeout = 120,
                                     .threads = thread_count,
                                     .proof_requested = true,
                                     .engine = test_case->engine,
                                     .tuning = tuning};
    const HgProperty *property = hg_property_parse(arena, model, test_case->property, NULL);
    CU_ASSERT_PTR_NOT_NULL_FATAL(property);
    g_autoptr(HgResult) result = hg_decide(decider, property, &options, NULL);
    CU_ASSERT_EQUAL_FATAL(result->verdict, test_case->verdict);
    g_autofree char *rejection = hg_result_certify(result);
    CU_ASSERT_PTR_NULL(rejection);
    if (result->run != NULL)
        return hg_query_is_safety(result->query) ? result->run->moves.count : 0;
    return result->stats.at[0].count;
}

static void parallel_searches_find_the_same_states(void)
{
    static const char lock[] = "examples/fairness/filter_lock.lcs";
    static const Case cases[] = {
        {lock, "N=3", "never Process[0]@critical && Process[1]@critical", "explore", HG_HOLDS},
        {lock, "N=4", "never Process[0]@critical && level[1] == 2", "explore", HG_VIOLATED},
        {lock, "N=3", "always eventually Process[0]@critical assuming weak components", "sweep", HG_HOLDS},
        {lock, "N=3", "Process[1]@scan leadsto Process[1]@critical assuming strong components", "sweep",
         HG_HOLDS},
        {lock, "N=3", "Process[1]@scan leadsto Process[1]@critical", "sweep", HG_VIOLATED},
        {"examples/two_phase_commit.lcs", "N=3", "terminates assuming weak rules, delivery", "prefix",
         HG_HOLDS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        CU_ASSERT_EQUAL(decide_case(&cases[i], THREAD_COUNT), decide_case(&cases[i], 1));
}

TEST_MAIN(TEST(parallel_sccs_equal_sequential_sccs), TEST(parallel_searches_find_the_same_states))
