/* Faults in the evaluation of a property. */
#pragma once

#include "model/model.h"

/* False if the types rule out every fault in the claim and the assumptions of `property`. */
bool hg_property_may_fault(const HgProperty *property);

/* True at the positions where evaluating the claim or an assumption of `property` faults. It reads events or
 * enabledness only where an index or an arithmetic operand does. */
const HgExpr *hg_property_build_fault_condition(HgArena *arena, const HgProperty *property);

/* Whether the fairness of one run depends on an expression that may fault in other configurations. */
bool hg_assumptions_may_fault_outside_run(const HgProperty *property);

/* A claim that the proofs of some properties presuppose. They must have the same HgProperty.model. */
typedef struct {
    const HgExpr *condition; /* true at each position where the claim may fail; NULL if there is none */
    HgProperty claim;        /* unset if `condition` is NULL */
} HgFaultQuery;

/* That the fault conditions of `properties` are false at every position of every run. */
HgFaultQuery hg_build_configuration_fault_query(HgArena *arena, const HgProperty *const *properties,
                                                size_t count);

/* A fault condition applies the shield of `a => always b` to `b` only in the same configuration, though `b`
 * is evaluated in others too. This claims that no such operand in `properties` faults on any run. */
HgFaultQuery hg_build_run_fault_query(HgArena *arena, const HgProperty *const *properties, size_t count);
