/* One member of an HgTemplateSystem, compiled to conjunctions that are evaluated a machine word at a time. */
#pragma once

#include "property/parameterized/lemma_encoding.h"

typedef struct {
    HgIndex node;
    HgFol value;
} HgWordUpdate;

/* Each gate is its node, its number of operands, and the operands. */
typedef struct {
    HgIndices guard_gates, update_gates;
    HgFol guard;
    HG_VECTOR(HgWordUpdate) updates;
} HgCompiledCommand;

typedef struct {
    HgFolGrounder grounder;
    const HgTemplateSystem *system;
    bool ignores_thresholds;
    HgFolStore *store;
    HgIndex offset; /* of the parameter's value in the family */
    HG_VECTOR(HgFolTerm) indices;
    HgFolTerm last;
    /* The nodes from 1 are the state, and then the inputs, in groups that have one value. */
    HgIndex state_end, flag_count;
    HgIndices input_groups, flags;
    HgIndices compiled_marks;
    HgIndex compiled_count;
    HgCompiledCommand initial, target;
    HG_VECTOR(HgCompiledCommand) commands;
} HgMemberCircuit;

/* Its indices end with `last`. With `ignores_thresholds`, a random flag replaces each count. */
const HgMemberCircuit *hg_member_circuit_new(HgArena *arena, const HgTemplateSystem *system, int32_t last,
                                             HgIndex offset, bool ignores_thresholds);

/* Binds the variables of a lemma to the indices `variables`. */
HgFolEnvironment hg_member_create_environment(const HgMemberCircuit *member, const HgFolTerm *variables,
                                              size_t count);
