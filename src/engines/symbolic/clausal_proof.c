#include "engines/symbolic/clausal_proof.h"

#include "engines/proof.h"
#include "solver/sat.h"
#include "util/debug.h"

/* Numbers the gates of the cubes after the latches, and writes each. The numbering of the CNF depends on the
 * order in which gates are built, so it also builds them in a new circuit, as the checker will. */
typedef struct {
    HgNodeMap literals;
    HgVarintWriter table;
    HgCircuit *copy;
    HgSignals copied_signals; /* by number */
} GateTable;

/* Writes `signals`, and returns their copies. */
static HgSignals put_signals(GateTable *gates, HgVarintWriter *table, const HgSignal *signals, size_t count)
{
    HgArena *arena = gates->literals.arena;
    HgSignals literals = {0};
    for (size_t i = 0; i < count; i++)
        HG_PUSH(arena, literals, hg_node_map_apply(&gates->literals, signals[i]));
    hg_put_indices(arena, table, literals.at, count);
    HG_EACH (literal, literals)
        *literal = gates->copied_signals.at[*literal / 2] ^ (*literal & 1);
    return literals;
}

static HgIndex write_gate(HgNodeMap *map, HgIndex node)
{
    GateTable *gates = (GateTable *)map;
    if (node <= map->circuit->latch_count)
        return 2 * node;
    const HgGate gate = map->circuit->nodes.at[node];
    hg_varint_put(map->arena, &gates->table, gate.threshold);
    const HgSignals inputs = put_signals(gates, &gates->table, gate.at, gate.count);
    HG_PUSH(map->arena, gates->copied_signals,
            hg_circuit_build_threshold(gates->copy, gate.threshold, inputs.at, inputs.count));
    return 2 * (HgIndex)(gates->copied_signals.count - 1);
}

/* A formula whose derived clauses are recorded. */
typedef struct {
    HgSatSolver *solver;
    const GArray *derived;
    HgCnf *cnf;
} Derivation;

static Derivation start_derivation(HgArena *parent, const HgSymbolicSystem *system)
{
    HgArena *arena = hg_arena_new_child(parent);
    Derivation self = {.solver = hg_sat_new(arena)};
    self.derived = hg_sat_record_proof(self.solver);
    self.cnf = hg_cnf_new(arena, system, (HgClauseSink){self.solver, hg_sat_add_clause});
    return self;
}

static void finish_derivation(Derivation self, HgCubes obligations, json_t *proof, const char *key)
{
    HgArena *arena = self.cnf->arena;
    HG_EACH (assumptions, obligations) {
        const bool is_satisfiable = hg_sat_solve(self.solver, *assumptions);
        HG_ASSERT(!is_satisfiable);
    }
    hg_proof_set_indices(arena, proof, key, (const HgIndex *)self.derived->data, self.derived->len);
    hg_arena_free(arena);
}

/* Writes the number of clauses in `derived` from index `first` on, then those clauses. */
static void put_clauses(HgArena *arena, HgVarintWriter *table, const GArray *derived, size_t first)
{
    size_t clause_count = 0;
    for (size_t i = first; i < derived->len; i += 1 + g_array_index(derived, HgIndex, i))
        clause_count++;
    hg_varint_put(arena, table, clause_count);
    for (size_t i = first; i < derived->len; i++)
        hg_varint_put(arena, table, g_array_index(derived, HgIndex, i));
}

static void write_limit(HgArena *arena, json_t *proof, const HgSymbolicSystem *system,
                        HgAbstraction abstraction, HgAutomorphisms generators, HgCubes cubes)
{
    HgVarintWriter barriers = {0}, lemmas = {0};
    HG_EACH (barrier, abstraction.barriers)
        hg_put_indices(arena, &barriers, barrier->at, barrier->count);
    hg_proof_set_table(arena, proof, "barriers", &barriers);
    const Derivation derivation = start_derivation(arena, system);
    HgLimit *limit = hg_limit_new(derivation.cnf);
    hg_limit_add_context(limit, abstraction.barriers, generators, cubes);
    size_t written_count = 0;
    HG_EACH (lemma, abstraction.lemmas) {
        const bool is_satisfiable = hg_sat_solve(derivation.solver, hg_limit_list_assumptions(limit, *lemma));
        HG_ASSERT(!is_satisfiable);
        put_clauses(arena, &lemmas, derivation.derived, written_count);
        written_count = derivation.derived->len;
        hg_put_indices(arena, &lemmas, lemma->at, lemma->count);
        hg_limit_add_lemma(limit, *lemma);
    }
    hg_proof_set_table(arena, proof, "recurrence", &lemmas);
}

void hg_proof_set_generators(HgArena *arena, json_t *proof, const HgSymbolicSystem *system,
                             HgAutomorphisms generators)
{
    HgVarintWriter table = {0};
    HG_EACH (generator, generators)
        hg_put_indices(arena, &table, (*generator)->latches, system->circuit->latch_count + 1);
    hg_proof_set_table(arena, proof, "symmetries", &table);
}

json_t *hg_build_clausal_proof(HgArena *arena, const HgSymbolicSystem *system, HgAbstraction abstraction,
                               HgAutomorphisms generators, HgCubes cubes)
{
    json_t *proof = hg_proof_new(arena, "clauses");
    HgVarintWriter table = {0};
    HG_EACH (tracked, abstraction.words) {
        hg_varint_put(arena, &table, tracked->channel);
        hg_put_indices(arena, &table, tracked->word.at, tracked->word.count);
    }
    hg_proof_set_table(arena, proof, "words", &table);
    table.count = 0;
    if (system->cell_count > 0)
        json_object_set_new(proof, "cells", json_integer(system->cell_count));
    HgSymbolicSystem *copy =
        hg_symbolic_system_new_with_cells(arena, system->query, abstraction.words, system->cell_count);
    HgAutomorphisms copied_generators = {0};
    HG_EACH (generator, generators)
        HG_PUSH(arena, copied_generators, hg_automorphism_new(arena, copy, (*generator)->latches));
    hg_proof_set_generators(arena, proof, system, generators);
    GateTable gates = {.literals = {.circuit = system->circuit, .arena = arena, .compute = write_gate},
                       .copy = copy->circuit};
    for (HgIndex node = 0; node <= system->circuit->latch_count; node++)
        HG_PUSH(arena, gates.copied_signals, 2 * node);
    HgCubes copied_cubes = {0};
    HG_EACH (cube, cubes)
        HG_PUSH(arena, copied_cubes, put_signals(&gates, &table, cube->at, cube->count));
    hg_proof_set_table(arena, proof, "cubes", &table);
    hg_proof_set_table(arena, proof, "gates", &gates.table);
    for (HgObligationKind kind = 0; kind < HG_OBLIGATION_KIND_COUNT; kind++) {
        const Derivation derivation = start_derivation(arena, copy);
        finish_derivation(derivation,
                          hg_cnf_encode_obligations(derivation.cnf, kind, copied_generators, copied_cubes),
                          proof, hg_obligation_names[kind]);
    }
    if (!hg_query_is_safety(system->query))
        write_limit(arena, proof, copy, abstraction, copied_generators, copied_cubes);
    return proof;
}
