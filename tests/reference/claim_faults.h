/* Faults in the claim and the assumed formulas of a property. */
#pragma once

#include "reference/oracle.h"

/* `property` without faults. A state formula that faults gets the value that makes a witness more likely if
 * `favors_witness`, and otherwise the other one. A verdict must be the same for both. */
const RefProperty *ref_resolve_faults(HgArena *arena, const RefProperty *property, bool favors_witness);

/* Whether a fault makes `property` an input error. YES if an unshielded operand faults in a reachable
 * configuration, and NO if no operand does, shielded or not. */
RefAnswer ref_find_claim_fault(const RefGraph *graph, const RefProperty *property);
