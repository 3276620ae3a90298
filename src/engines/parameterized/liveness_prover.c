/* Searches the options of the view analysis, and finds its rankings by linear programming. */
#include "engines/parameterized/liveness_prover.h"

#include "engines/proof.h"
#include "property/parameterized/views/view_liveness.h"
#include "runtime/tuning.h"
#include "solver/linear_solver.h"

/* In rows times variables. The solver cannot be paused, and its memory is not limited here. */
enum { MAX_PROBLEM_SIZE = 200000 };

typedef struct {
    HgArena *arena;
    HgSolver *solver;
    HgViewOptions options;
} ViewProver;

static void ignore_solver_failure(gpointer arena G_GNUC_UNUSED, const char *reason G_GNUC_UNUSED)
{
}

/* No row has a positive weighted sum, and the sum of all rows is negative. */
static void synthesize_ranking(gpointer data, const HgViewFlows *flows)
{
    ViewProver *self = data;
    const HgIndex count = (HgIndex)flows->constraints.count;
    if (flows->rows.count * count > MAX_PROBLEM_SIZE)
        return;
    HgArena *arena = hg_arena_new_child(self->arena);
    HgProblem *problem = hg_problem_new(self->solver, arena, count);
    HgLinearTerms total = {0};
    for (HgIndex i = 0; i < count; i++) {
        HG_PUSH(arena, total, {i, 0});
        if (flows->constraints.at[i] != HG_WEIGHT_ANY)
            hg_problem_add(problem, &(HgLinearTerm){i, 1}, 1, 0,
                           flows->constraints.at[i] == HG_WEIGHT_ZERO ? HG_ROW_ZERO : HG_ROW_NONNEGATIVE);
    }
    HG_EACH (row, flows->rows) {
        HgLinearTerms decrease = {0};
        HG_EACH (term, *row) {
            const HgIndex index = hg_intern_find(flows->quantities, &term->quantity, sizeof term->quantity);
            HG_PUSH(arena, decrease, {index, -(int64_t)term->factor});
            total.at[index].factor -= term->factor;
        }
        hg_problem_add(problem, decrease.at, decrease.count, 0, HG_ROW_NONNEGATIVE);
    }
    hg_problem_add(problem, total.at, total.count, -1, HG_ROW_NONNEGATIVE);
    int64_t *weights = HG_NEW(arena, int64_t, count);
    bool is_found = hg_problem_solve(problem, weights, count) == HG_FEASIBLE;
    HgViewTerms ranking = {0};
    for (HgIndex i = 0; is_found && i < count; i++) {
        is_found = weights[i] >= -HG_VIEW_MAX_WEIGHT && weights[i] <= HG_VIEW_MAX_WEIGHT;
        if (is_found && weights[i] != 0)
            HG_PUSH(self->arena, ranking,
                    {*(const HgViewQuantity *)hg_intern_get_key(flows->quantities, i), (int32_t)weights[i]});
    }
    if (is_found)
        HG_PUSH(self->arena, self->options.rankings, ranking);
    hg_arena_free(arena);
}

static json_t *write_proof(HgArena *arena, const HgViewOptions *options)
{
    json_t *proof = hg_proof_new(arena, "views");
    json_object_set_new(proof, "count_limit", json_integer(options->count_limit));
    json_object_set_new(proof, "writer", json_integer(options->writer_mode));
    HgVarintWriter table = {0};
    HG_EACH (ranking, options->rankings) {
        hg_varint_put(arena, &table, ranking->count);
        HG_EACH (term, *ranking) {
            hg_varint_put(arena, &table, term->quantity.table);
            hg_varint_put(arena, &table, (HgIndex)(term->quantity.cell + 1));
            hg_varint_put(arena, &table, term->quantity.code);
            hg_put_signed(arena, &table, term->factor);
        }
    }
    hg_proof_set_table(arena, proof, "rankings", &table);
    return proof;
}

HgFamilyAnswer hg_prove_by_views(HgArena *arena, const HgFamily *family, const HgProperty *property)
{
    static const struct {
        uint32_t count_limit;
        HgWriterMode writer_mode;
    } precisions[] = {{0, HG_WRITER_NONE},    {0, HG_WRITER_CONTROL},  {1, HG_WRITER_NONE},
                      {1, HG_WRITER_CONTROL}, {1, HG_WRITER_CHANNELS}, {2, HG_WRITER_CONTROL}};
    HgFamilyAnswer answer = {0};
    if (!hg_view_supports_claim(property))
        return answer;
    ViewProver self = {
        .arena = arena,
        .solver = hg_solver_new((HgSolverHost){.arena = arena, .report_failure = ignore_solver_failure})};
    for (size_t i = 0; i < G_N_ELEMENTS(precisions); i++) {
        self.options =
            (HgViewOptions){.count_limit = precisions[i].count_limit,
                            .writer_mode = precisions[i].writer_mode,
                            .max_paths = (uint64_t)HG_TUNED(hg_arena_get_budget(arena), view_max_paths),
                            .synthesize_ranking = synthesize_ranking,
                            .data = &self};
        const char *reason = NULL;
        const HgViewOutcome outcome = hg_view_prove_claim(arena, family, property, &self.options, &reason);
        if (outcome == HG_VIEW_PROVED)
            return (HgFamilyAnswer){.proof = write_proof(arena, &self.options),
                                    .method = "the views of one generic index, which have no fair cycle"};
        if (outcome == HG_VIEW_TOO_COARSE || answer.reason == NULL)
            answer.reason = reason;
        if (outcome == HG_VIEW_UNSUPPORTED)
            break;
    }
    return answer;
}
