/* An HgSymbolicSystem in conjunctive normal form, by Tseitin's encoding, on demand.
 *
 * Variables are numbered in order of first use, so the same calls give the same formula in an engine and
 * in the checker. Certificates store clauses over these numbers, so the encoding is part of their format. */
#pragma once

#include "property/circuit/automorphism.h"
#include "property/circuit/clause_sink.h"

typedef struct {
    HgArena *arena;
    const HgSymbolicSystem *system;
    HgClauseSink sink;
    HgIndex variable_count;
    HG_VECTOR(struct HgCnfFrame *) frames; /* copies of the circuit: frame i + 1 follows frame i */
    HgIndices clause;
} HgCnf;

/* Variable 0 is false. Frame 0 is any state in which each variable has exactly one value. */
HgCnf *hg_cnf_new(HgArena *arena, const HgSymbolicSystem *system, HgClauseSink sink);
HgCnfLiteral hg_cnf_add_variable(HgCnf *cnf);
HgCnfLiteral hg_cnf_encode_signal(HgCnf *cnf, size_t frame, HgSignal signal);

/* Adds a frame that equals the last, or follows it by one command. Returns the selector of each command. A
 * latch of the new frame is defined at its first use. */
const HgCnfLiteral *hg_cnf_add_transition(HgCnf *cnf);

/* Adds that `condition` implies that frame 0 is in no cube of `orbit`. */
void hg_cnf_exclude_orbit(HgCnf *cnf, HgOrbit *orbit, HgCnfLiteral condition);
/* The same without a condition, for the orbit of `cube`. */
void hg_cnf_exclude_images(HgCnf *cnf, HgAutomorphisms generators, HgSignals cube);

/* An invariant is the complement of the orbits of some cubes. It proves the target unreachable if these
 * obligations are unsatisfiable. */
typedef HG_VECTOR(HgSignals) HgCubes;
typedef enum {
    HG_OBLIGATION_INITIATION,  /* for each cube: an image of an initial state is in it */
    HG_OBLIGATION_CONSECUTION, /* for each cube: a command leads into it from the invariant; last, the target
                                */
    HG_OBLIGATION_KIND_COUNT,
} HgObligationKind;

/* The keys of their proofs in a certificate. */
extern const char *const hg_obligation_names[HG_OBLIGATION_KIND_COUNT];

/* Adds the clauses of one kind of obligation to a new `cnf`, and returns the assumptions of each. */
HgCubes hg_cnf_encode_obligations(HgCnf *cnf, HgObligationKind kind, HgAutomorphisms generators,
                                  HgCubes cubes);
